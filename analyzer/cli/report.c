#include <stdlib.h>

#include "capture/store.h"
#include "cli/commands.h"
#include "render/report.h"

static int run_report(int argc, char **argv)
{
    struct output_options options = {0};
    command_next_option(&report_command, argc, argv, &options);
    string_list paths = store_find(argc - optind, argv + optind);
    report_print(store_open(paths.items[0]), &options, stdout);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .synopsis = "[OPTIONS] [TRACE or DIR...]",
    .summary = "Print the report of the latest trace, or of some; several merge by rank",
    .examples = "  cudatrace report -v\n"
                "  cudatrace report --format markdown --redact run.trace\n"
                "  cudatrace report --format html traces/ > job.html\n",
    .run = run_report,
};
