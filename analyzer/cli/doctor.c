#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "launch/launch.h"
#include "os/disk.h"
#include "os/subprocess.h"
#include "views/report/report.h"

enum {
    VERSION_TIMEOUT_MS = 60000,
    /* The probe's exit status when it finds no framework. */
    NOTHING_TO_PROBE = 3,
};

/* As an argument, the probe's whole text would be in the report, once for each process. */
#define PROBE_VARIABLE "CUDATRACE_DOCTOR_PROBE"

extern const char doctor_probe[];
__asm__(".pushsection .rodata\n"
        "doctor_probe:\n"
        ".incbin \"analyzer/cli/doctor_probe.py\"\n"
        ".byte 0\n"
        ".popsection");

static const char *python_on_path(void)
{
    static const char *const names[] = {"python", "python3"};
    array_each (name, names) {
        const char *python = disk_find_program(*name, getenv("PATH"));
        if (python)
            return python;
    }
    die("there is no python or python3 on PATH: activate an environment, or name its Python, as "
        "in `cudatrace doctor ENV/bin/python`");
}

static const char *python_named(const char *argument)
{
    if (text_matches_any(argument, "*.py *.ipynb"))
        die("%s is a program, not an interpreter: trace it with `cudatrace python %s`", argument,
            escape_for_shell(argument));
    const char *on_path =
        text_contains(argument, "/") ? NULL : disk_find_program(argument, getenv("PATH"));
    if (on_path)
        return on_path;
    const char *python = disk_is_directory(argument) ? path_join(argument, "bin/python") : argument;
    if (access(python, X_OK) != 0)
        die_errno("cannot run %s", python);
    return text_contains(python, "/") ? python : text_format("./%s", python);
}

/* Any other program would be handed the probe as its -c argument. An interpreter that cannot even
 * start is what the doctor is for, so one that says nothing passes on its name. */
static void require_python_3(const char *python)
{
    int status = 0;
    const char *version = subprocess_output((const char *const[]){python, "--version", NULL},
                                            VERSION_TIMEOUT_MS, &status);
    bool is_broken = status != 0 && text_starts_with(path_name(python), "python");
    if (!text_starts_with(version, "Python 3.") && !is_broken)
        die("%s is not a Python 3 interpreter", python);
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

static int run_doctor(int argc, char **argv)
{
    struct output_options options = {0};
    command_next_option(&doctor_command, argc, argv, &options);
    if (argc - optind > 1)
        command_misused(&doctor_command, "it examines one Python at a time");
    const char *python = optind < argc ? python_named(argv[optind]) : python_on_path();
    require_python_3(python);

    if (isatty(STDERR_FILENO))
        complain("trying the frameworks of %s", python);
    if (setenv(PROBE_VARIABLE, doctor_probe, true) != 0)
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

    launch_finish(trace);

    if (found_nothing)
        say_nothing_to_probe(trace, python);
    report_print(trace, &options, stdout);
    return EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .synopsis = "[OPTION]... [PYTHON]",
    .summary = "Tries the frameworks of a Python environment, with no script.",
    .examples = "  cudatrace doctor\n"
                "  cudatrace doctor ~/envs/train/bin/python\n"
                "  cudatrace doctor --format markdown --redact\n",
    .run = run_doctor,
};
