#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/commands.h"
#include "launch/live.h"
#include "store/destination.h"
#include "store/store.h"
#include "views/report/report.h"

static int run(int argc, char **argv)
{
    struct output_options output = {0};
    const char *pattern = NULL;
    while (command_next_option(&pid_command, argc, argv, &output) == 'o')
        pattern = optarg;
    if (argc - optind != 1)
        command_misused(&pid_command, "pid takes one process id");
    int64_t pid;
    if (!text_to_integer(argv[optind], &pid) || pid < 1 || pid > INT_MAX)
        command_misused(&pid_command, "'%s' is not a process id", argv[optind]);

    struct trace *trace = live_take((int)pid);
    trace->source = pattern ? destination_choose(pattern, &trace->run) : NULL;
    if (trace->source && !store_save(trace))
        die_errno("cannot write the trace to %s", trace->source);
    if (trace->source)
        store_remember(trace->source);
    report_print(trace, &output, stdout);
    return EXIT_SUCCESS;
}

const struct command pid_command = {
    .name = "pid",
    .synopsis = "[OPTION]... PID",
    .summary = "Says what a running process has loaded, without stopping it.",
    .options_help = "  -o, --output TRACE  also save a trace, for why, check and diff\n",
    .examples = "  cudatrace pid $(pgrep -n -f ipykernel)\n"
                "  cudatrace pid -o kernel.trace 4242 && cudatrace why cudnn kernel.trace\n",
    .options = (const struct option[]){{"output", required_argument, NULL, 'o'}, {0}},
    .short_options = "o:",
    .run = run,
};
