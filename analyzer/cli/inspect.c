#include <stdlib.h>

#include "base/progress.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/machine_options.h"
#include "views/inspect/extract.h"
#include "views/inspect/present.h"

enum {
    OPTION_GPU = OPTION_FIRST_OWN,
    OPTION_DRIVER,
    OPTION_EXTRACT,
};

struct request {
    struct output_options output;
    const struct machine *machine;
    const char *extract_folder;
};

static const struct machine *parse_machine(const string_list *gpus, const char *driver)
{
    machine_list machines = machines_from_options(&inspect_command, gpus, driver);
    if (machines.count > 1)
        command_misused(&inspect_command,
                        "--gpu can be given only once, for one GPU. `cudatrace doctor` takes more");
    if (driver && machines.count == 0)
        command_misused(&inspect_command, "--driver needs --gpu: what a driver does depends on it");
    const struct machine *machine = list_first(&machines);
    /* A bare architecture asks about the images, which has an answer for any driver. */
    if (machine && !text_equal(machine->gpu, machine->arch))
        machine_require_possible(&inspect_command, machine);
    return machine;
}

static struct request parse_request(int argc, char **argv)
{
    struct request request = {0};
    string_list gpus = {0};
    const char *driver = NULL;
    for (int code;
         (code = command_next_option(&inspect_command, argc, argv, &request.output)) != -1;) {
        if (code == OPTION_GPU)
            list_push(&gpus, optarg);
        else if (code == OPTION_DRIVER)
            driver = optarg;
        else if (code == OPTION_EXTRACT)
            request.extract_folder = optarg;
    }
    request.machine = parse_machine(&gpus, driver);
    if (text_equal(request.extract_folder, ""))
        command_misused(&inspect_command, "--extract needs a folder");
    if (optind == argc)
        command_misused(&inspect_command, "name a file or a folder to inspect");
    return request;
}

/* Returns how many there were. */
static size_t complain_of_failures(const struct survey *survey, const struct output *output)
{
    size_t count = 0;
    list_each (problem, &survey->problems) {
        if (!problem->is_failure)
            continue;
        const char *message = text_format("%s: %s", problem->path, problem->cause);
        complain("%s", output_redacted(output, message));
        count++;
    }
    return count;
}

static int run_inspect(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct survey survey = {.machine = request.machine};
    for (int i = optind; i < argc; i++)
        survey_add(&survey, argv[i]);
    if (request.extract_folder && survey.files.count > 0)
        extract_images(&survey, request.extract_folder);
    progress_end();

    const struct output *output = output_open(&request.output, stdout);
    bool has_failed = complain_of_failures(&survey, output) > 0;
    if (has_failed && survey.files.count == 0)
        return EXIT_BAD_INPUT;
    if (request.output.format == FORMAT_JSON)
        output_json(output, survey_json(&survey));
    else
        output_document(output, survey_document(&survey, &request.output));
    return has_failed ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}

const struct command inspect_command = {
    .name = "inspect",
    .synopsis = "[OPTION]... FILE or DIR...",
    .summary = "Lists the SASS and PTX in files, and what a GPU would do with them.",
    .options_help = "  --gpu GPU[@DRIVER]  predict SASS, JIT or failure there: H100, sm_90\n"
                    "  --driver DRIVER     535, or its CUDA, 12.2 (default: the newest)\n"
                    "  --extract DIR       write each cubin and PTX text into DIR\n",
    .examples = "  cudatrace inspect libtorch_cuda.so\n"
                "  cudatrace inspect --gpu H100@535 \"$CONDA_PREFIX\"\n"
                "  cudatrace inspect --extract images my_kernels.so\n",
    .options =
        (const struct option[]){
            {"gpu", required_argument, NULL, OPTION_GPU},
            {"driver", required_argument, NULL, OPTION_DRIVER},
            {"extract", required_argument, NULL, OPTION_EXTRACT},
            {0},
        },
    .run = run_inspect,
};
