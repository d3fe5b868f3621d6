#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "knowledge/image.h"
#include "views/inspect/extract.h"
#include "views/inspect/present.h"

enum {
    OPTION_GPU = OPTION_FIRST_OWN,
    OPTION_DRIVER,
    OPTION_EXTRACT,
};

enum {
    /* Driver releases, such as 550.54, have been numbered above this since before CUDA. */
    HIGHEST_CUDA_MAJOR = 99
};

struct request {
    struct output_options output;
    struct gpu_target target;
    const char *extract_folder;
};

static unsigned parse_gpu(const char *text)
{
    unsigned sm = gpu_arch_parse(text);
    if (sm == 0)
        command_misused(&inspect_command,
                        "--gpu takes a compute capability, such as sm_90 or 9.0, not '%s'. "
                        "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it",
                        text);
    return sm;
}

static const char *parse_driver(const char *text)
{
    bool is_version = text[strspn(text, "0123456789.")] == '\0' && !text_ends_with(text, ".") &&
                      !text_contains(text, "..");
    long major = is_version ? version_part(text, 0) : -1;
    if (major < 1 || major > HIGHEST_CUDA_MAJOR)
        command_misused(&inspect_command,
                        "--driver takes the driver's CUDA version, such as 12.4, not '%s'. "
                        "nvidia-smi prints it at the top right",
                        text);
    return version_part(text, 1) < 0 ? text_format("%ld.0", major) : version_truncate(text, 2);
}

static struct request parse_request(int argc, char **argv)
{
    struct request request = {0};
    for (int code;
         (code = command_next_option(&inspect_command, argc, argv, &request.output)) != -1;) {
        if (code == OPTION_GPU && request.target.sm)
            command_misused(&inspect_command, "--gpu can be given only once");
        if (code == OPTION_GPU)
            request.target.sm = parse_gpu(optarg);
        else if (code == OPTION_DRIVER)
            request.target.driver_cuda = parse_driver(optarg);
        else if (code == OPTION_EXTRACT)
            request.extract_folder = optarg;
    }
    if (request.target.driver_cuda && !request.target.sm)
        command_misused(&inspect_command, "--driver needs --gpu: what a driver does depends on it");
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
    struct survey survey = {.target = request.target.sm ? &request.target : NULL};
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
    .options_help = "  --gpu sm_NN         predict SASS, JIT or failure on this GPU\n"
                    "  --driver VERSION    with a driver for this CUDA (default: new enough)\n"
                    "  --extract DIR       write each cubin and PTX text into DIR\n",
    .examples = "  cudatrace inspect libtorch_cuda.so\n"
                "  cudatrace inspect --gpu sm_120 --driver 12.8 \"$CONDA_PREFIX\"\n"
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
