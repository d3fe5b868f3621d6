#include <stdlib.h>

#include "cli/commands.h"
#include "cli/traces.h"
#include "store/store.h"
#include "views/report/report.h"

static void take_trace(void *merged, const struct trace *trace)
{
    merged_report_add(merged, trace);
}

static void take_problem(void *merged, const char *problem)
{
    merged_report_add_unread(merged, problem);
}

static int report_many(const struct found_traces *found, const struct output_options *options)
{
    struct merged_report *merged = merged_report_create(options, stdout);
    size_t read = traces_visit(found, &(struct trace_visitor){take_trace, take_problem, merged});
    const char *chosen = merged_report_choose(merged);
    if (chosen)
        merged_report_print(merged, store_open(chosen));
    return read == found->paths.count ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int run_report(int argc, char **argv)
{
    struct output_options options = {0};
    command_next_option(&report_command, argc, argv, &options);
    struct found_traces found = store_find(argc - optind, argv + optind);
    if (found.paths.count > 1 || found.amiss.count)
        return report_many(&found, &options);
    report_print(store_open(found.paths.items[0]), &options, stdout);
    return EXIT_SUCCESS;
}

const struct command report_command = {
    .name = "report",
    .synopsis = "[OPTION]... [TRACE or DIR...]",
    .summary = "Prints the report of a trace, or of many, merged by rank.",
    .examples = "  cudatrace report -v\n"
                "  cudatrace report --format markdown --redact run.trace\n"
                "  cudatrace report --format html traces/ > job.html\n",
    .run = run_report,
};
