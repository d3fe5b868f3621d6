#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "launch/launch.h"
#include "launch/relay.h"
#include "views/report/report.h"

enum {
    OPTION_NO_AUDIT = OPTION_FIRST_OWN
};

struct run_options {
    struct launch_options launch;
    struct output_options output;
    bool quiet;
};

static struct run_options parse_options(int argc, char **argv)
{
    /* Where a program is named, a status of 2 would pass for that program's own. */
    for (int index = 1; index < argc; index++)
        if (argv[index][0] != '-')
            die_set_status(EXIT_NOT_STARTED);
    struct run_options options = {0};
    for (int code; (code = command_next_option(&run_command, argc, argv, &options.output)) != -1;) {
        if (code == 'o')
            options.launch.output = optarg;
        options.quiet |= code == 'q';
        options.launch.no_audit |= code == OPTION_NO_AUDIT;
    }
    return options;
}

static const char *hint_for_missing(const char *program)
{
    string_list names = {0};
    for (const struct command *const *command = named_commands; *command; command++)
        list_push(&names, (*command)->name);
    if (strings_contain(&names, program))
        return text_format(". Options go after the name: `cudatrace %s OPTIONS`", program);
    if (text_equal(program, "help") || text_equal(program, "version"))
        return text_format(". Did you mean `cudatrace --%s`?", program);
    if (text_equal(program, "run"))
        return ". The program comes right after the options: `cudatrace python train.py`";
    const char *nearest = text_nearest(program, &names);
    if (nearest)
        return text_format(". Did you mean `cudatrace %s`?", nearest);
    if (text_ends_with(program, ".py"))
        return text_format(". Did you mean `cudatrace python %s`?", escape_for_shell(program));
    if (strchr(program, '='))
        return ". Variables go before cudatrace: `NAME=value cudatrace COMMAND`";
    return strchr(program, ' ') ? ". Give the command and its arguments as separate words" : NULL;
}

static void finish_and_report(struct trace *trace, const struct run_options *options)
{
    launch_finish(trace);
    if (options->quiet)
        return;
    /* In one write, so that the reports of several ranks do not interleave. */
    static char held[1 << 16];
    setvbuf(stderr, held, _IOFBF, sizeof held);
    if (options->output.format == FORMAT_TEXT)
        fputc('\n', stderr);
    report_print(trace, &options->output, stderr);
    fflush(stderr);
}

/* The analysis reads files that may be broken in any way. Whatever becomes of it, this process
 * must still end as the program did. */
static void finish_apart(struct trace *trace, const struct run_options *options)
{
    pid_t pid = fork();
    if (pid <= 0)
        finish_and_report(trace, options);
    if (pid == 0)
        _exit(EXIT_SUCCESS);
    signal(SIGINT, SIG_IGN);
    int status;
    if (pid > 0 && waitpid(pid, &status, 0) == pid && status != 0 && trace->source)
        complain("the analysis did not finish (%s); try `cudatrace report %s`",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see above",
                 escape_for_shell(trace->source));
}

static int end_as_program_did(const struct run *run)
{
    if (!run->exit_signal.known)
        return (int)run->exit_code.value;
    /* A core of this process would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    relay_raise((int)run->exit_signal.value);
    /* A container's first process cannot signal itself. */
    return 128 + (int)run->exit_signal.value;
}

static int run(int argc, char **argv)
{
    if (argc <= 1) {
        help_print(&run_command, stderr);
        return EXIT_BAD_INPUT;
    }
    struct run_options options = parse_options(argc, argv);
    if (optind == argc) {
        die_set_status(EXIT_BAD_INPUT);
        command_misused(&run_command, "no command to run");
    }
    if (options.quiet)
        progress_silence();
    options.launch.not_found_hint = hint_for_missing(argv[optind]);
    struct trace *trace = launch_run(argv + optind, &options.launch);
    finish_apart(trace, &options);
    return end_as_program_did(&trace->run);
}

const struct command run_command = {
    .synopsis = "[OPTION]... [--] COMMAND...",
    .summary = "Runs COMMAND unchanged, then says on stderr which CUDA it loaded, and why.",
    .options_help = "  -o, --output TRACE  save the trace here; %h, %p, %r are host, pid, rank\n"
                    "  -q, --quiet         save the trace and print no report\n"
                    "  --no-audit          do without LD_AUDIT; reasons are then inferred\n",
    .examples = "  cudatrace python train.py\n"
                "  cudatrace why cudnn\n"
                "  srun cudatrace -q -o traces/%r.trace python train.py\n"
                "  cudatrace report traces\n",
    .options = (const struct option[]){{"output", required_argument, NULL, 'o'},
                                       {"quiet", no_argument, NULL, 'q'},
                                       {"no-audit", no_argument, NULL, OPTION_NO_AUDIT},
                                       {0}},
    .short_options = "o:q",
    .run = run,
};
