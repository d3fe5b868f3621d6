#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/environment_choice.h"
#include "cli/machine_options.h"
#include "facts/gather.h"
#include "facts/host.h"
#include "facts/python/environments.h"
#include "facts/python/framework_build.h"
#include "fold/environment.h"
#include "launch/launch.h"
#include "os/disk.h"
#include "views/doctor/doctor.h"

enum {
    OPTION_GPU = OPTION_FIRST_OWN,
    OPTION_DRIVER,
    OPTION_STATIC,
    OPTION_FAIL_ON,
};

enum {
    /* The probe's exit status when it finds no framework. */
    NOTHING_TO_PROBE = 3,
};

/* As an argument, the probe's whole text would be in the report, once for each process. */
#define PROBE_VARIABLE "CUDATRACE_DOCTOR_PROBE"
#define FRAMEWORKS_VARIABLE "CUDATRACE_DOCTOR_FRAMEWORKS"
/* Where the probe says what it is trying. Its own output goes nowhere. */
#define TERMINAL_VARIABLE "CUDATRACE_DOCTOR_TERMINAL"

extern const char doctor_probe[];
__asm__(".pushsection .rodata\n"
        "doctor_probe:\n"
        ".incbin \"analyzer/cli/doctor_probe.py\"\n"
        ".byte 0\n"
        ".popsection");

struct request {
    struct output_options output;
    machine_list machines;
    bool is_static;
    const char *fail_on;
    const char *environment; /* its interpreter, or with --static perhaps its folder */
};

static machine_list parse_machines(const string_list *gpus, const char *driver)
{
    machine_list machines = machines_from_options(&doctor_command, gpus, driver);
    list_each (machine, &machines)
        machine_require_possible(&doctor_command, machine);
    if (driver && !machines.count) {
        list_push(&machines, NEW(struct machine));
        machine_set_driver(machines.items[0], driver);
    }
    return machines;
}

static struct request parse_request(int argc, char **argv)
{
    struct request request = {0};
    string_list gpus = {0};
    const char *driver = NULL;
    for (int code;
         (code = command_next_option(&doctor_command, argc, argv, &request.output)) != -1;) {
        if (code == OPTION_GPU)
            list_push(&gpus, optarg);
        else if (code == OPTION_DRIVER)
            driver = optarg;
        else if (code == OPTION_STATIC)
            request.is_static = true;
        else if (code == OPTION_FAIL_ON)
            request.fail_on = optarg;
    }
    if (request.fail_on && !text_matches_any(request.fail_on, "error warning"))
        command_misused(&doctor_command, "--fail-on takes error or warning, not '%s'",
                        request.fail_on);
    if (argc - optind > 1)
        command_misused(&doctor_command, "it examines one Python at a time");
    request.machines = parse_machines(&gpus, driver);
    request.environment =
        environment_choose(optind < argc ? argv[optind] : NULL, !request.is_static);
    return request;
}

static void say_nothing_to_probe(const struct trace *trace, const char *python)
{
    complain("%s has no torch, TensorFlow, JAX, CuPy or onnxruntime to examine", python);
    list_each (framework, &trace->frameworks) {
        const struct environment *other = trace_environment(trace, framework->environment);
        if (other && !other->used && other->python) {
            complain("the active environment has %s: try `cudatrace doctor %s`", framework->name,
                     escape_for_shell(other->python));
            return;
        }
    }
}

static struct trace *examine_by_probing(const struct request *request)
{
    const char *python = request->environment, *terminal = ttyname(STDERR_FILENO);
    string_list names = framework_names();
    if (setenv(PROBE_VARIABLE, doctor_probe, true) != 0 ||
        setenv(FRAMEWORKS_VARIABLE, text_join(&names, " "), true) != 0 ||
        setenv(TERMINAL_VARIABLE, text_or(terminal, ""), true) != 0)
        die_out_of_memory();
    /* The working folder is no part of the environment, and may hold a glob.py or a checkout. */
    char *command[] = {text_copy(python), "-c",
                       "import os, sys; sys.path[:] = filter(None, sys.path); "
                       "exec(os.environ.pop('" PROBE_VARIABLE "'))",
                       NULL};
    struct trace *trace =
        launch_run(command, &(struct launch_options){.kind = RUN_DOCTOR, .silent = true});
    bool found_nothing = optional_is(trace->run.exit_code, NOTHING_TO_PROBE);
    if (found_nothing)
        trace->run.exit_code = KNOWN(EXIT_SUCCESS);
    trace->run.machines = request->machines;
    launch_finish(trace);
    if (found_nothing)
        say_nothing_to_probe(trace, python);
    return trace;
}

static struct trace *examine_by_reading(const struct request *request)
{
    struct trace *trace = NEW(struct trace);
    string_list entries = strings_from_vector(environ);
    trace->run = (struct run){.kind = RUN_DOCTOR,
                              .is_static = true,
                              .machines = request->machines,
                              .directory = disk_real_path("."),
                              .environment = environment_select(&entries),
                              .glibc = host_glibc_version(NULL)};
    host_describe(&trace->run);
    const char *path = request->environment;
    if (!disk_exists(path) && !disk_link_target(path))
        die("there is no %s", path);
    if (!environment_add_unstarted(trace, path))
        die("%s is not a Python environment, nor the Python of one: it has no site-packages. Name "
            "the folder that holds bin and lib",
            path);
    facts_gather(trace);
    return trace;
}

static int run_doctor(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct trace *trace =
        request.is_static ? examine_by_reading(&request) : examine_by_probing(&request);
    enum severity worst = doctor_print(trace, &request.output, stdout);
    enum severity limit = text_equal(request.fail_on, "error") ? SEVERITY_ERROR : SEVERITY_WARNING;
    return request.fail_on && worst >= limit ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .synopsis = "[OPTION]... [PYTHON or ENV]",
    .summary = "Checks a whole Python environment, for this machine or for others.",
    .options_help = "  --gpu GPU[@DRIVER]  would it run there? H100@535, gpu:a100:4, sm_90\n"
                    "  --driver DRIVER     535, or its CUDA, 12.2 (default: the newest)\n"
                    "  --static            read the files, and import nothing\n"
                    "  --fail-on LEVEL     exit with 1 on an error, or on a warning too\n",
    .examples = "  cudatrace doctor\n"
                "  cudatrace doctor --gpu V100@535,H100@580 ~/envs/train\n"
                "  cudatrace doctor --static --gpu H100 --fail-on error\n",
    .options =
        (const struct option[]){
            {"gpu", required_argument, NULL, OPTION_GPU},
            {"driver", required_argument, NULL, OPTION_DRIVER},
            {"static", no_argument, NULL, OPTION_STATIC},
            {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
            {0},
        },
    .run = run_doctor,
};
