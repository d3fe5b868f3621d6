#include "views/compare/diff.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "store/store.h"

static int run_diff(int argc, char **argv)
{
    struct output_options options = {0};
    command_next_option(&diff_command, argc, argv, &options);
    if (argc - optind != 2)
        command_misused(&diff_command, "diff takes two traces");
    const struct trace *first = store_open_one(argv[optind]);
    const struct trace *second = store_open_one(argv[optind + 1]);
    struct output *output = output_open(&options, stdout);
    output_protect(output, first);
    output_protect(output, second);
    return diff_print(first, second, output) ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const struct command diff_command = {
    .name = "diff",
    .synopsis = "[OPTION]... A B",
    .summary = "Shows what differs between two runs, the likely cause first.",
    .examples = "  cudatrace diff works.trace fails.trace\n"
                "  cudatrace diff --format markdown --redact laptop.trace cluster.trace\n",
    .run = run_diff,
};
