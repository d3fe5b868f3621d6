#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/host.h"
#include "fold/environment.h"
#include "launch/child.h"
#include "launch/relay.h"
#include "os/disk.h"
#include "os/proc.h"
#include "store/destination.h"
#include "store/finish.h"
#include "store/scratch.h"
#include "store/spool.h"
#include "store/store.h"
#include "store/tokens.h"

/* Auditing changes or crashes programs on older ones. */
#define FIRST_GLIBC_TO_AUDIT "2.35"

/* The spool of a run whose program has not started, for `die` to leave nothing behind. */
static const char *unused_spool;

static void remove_unused_spool(void)
{
    if (unused_spool)
        spool_remove(unused_spool);
}

/* So that nothing of ours lands on a stream that the user closed. The program finds it closed. */
static void reserve_standard_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

/* Whoever is at the other end of a pipe must see the program close it. */
static void let_go_of_streams(bool keep_output)
{
    proc_close_inherited();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    if (!keep_output)
        dup2(nothing, STDOUT_FILENO);
    close(nothing);
}

/* Children of a program on its own glibc run on the system's, so both have to be new enough. */
static bool can_audit(const char *program_glibc)
{
    return version_compare(program_glibc, FIRST_GLIBC_TO_AUDIT) >= 0 &&
           version_compare(host_glibc_version(NULL), FIRST_GLIBC_TO_AUDIT) >= 0;
}

static void describe_run(struct run *run, char **command, const struct launch_options *options)
{
    run->kind = options->kind;
    run->command = strings_from_vector(command);
    run->directory = disk_real_path(".");
    string_list entries = strings_from_vector(environ);
    run->environment = environment_select(&entries);
    run->rank = environment_rank(&run->environment);
    const char *program = command[0];
    run->glibc = host_glibc_version(
        strchr(program, '/') ? program : disk_find_program(program, getenv("PATH")));
    run->audited = !options->no_audit && can_audit(run->glibc);
    host_describe(run);
}

/* With nowhere to record, the program still runs. */
static char **prepare_recording(struct trace *trace)
{
    const char *scratch = scratch_directory(), *preload = scratch_preload_path(scratch);
    unused_spool = trace->run.spool = scratch && preload ? spool_create(scratch) : NULL;
    atexit(remove_unused_spool);
    if (trace->run.spool)
        return environment_for_tracing(preload, trace->run.spool, trace->run.audited);
    const char *cause = scratch ? text_format("%s cannot be written (%s)", scratch, strerror(errno))
                                : "no temporary directory can be written (set TMPDIR)";
    complain("running the program untraced: %s", cause);
    trace_add_gap(trace, GAP_PROCESS_UNTRACED, "the program ran untraced, since %s", cause);
    return environ;
}

/* This both tests the destination and leaves `report` a way to the records. A disk that is full
 * now may have room by the end, and is no reason to hold the program back. */
static void save_pending(const struct trace *trace, bool was_requested)
{
    if (store_save(trace))
        store_remember(trace->source);
    else if (was_requested && errno != ENOSPC && errno != EDQUOT && errno != EFBIG)
        die_errno("cannot write the trace to %s", trace->source);
}

/* Returns 0, or why the command could not be executed. Then the destination is as it was. */
static int start_program(struct child *child, struct trace *trace, bool was_requested)
{
    if (!trace->source)
        return child_start(child);
    if (was_requested)
        destination_give_way(trace);
    size_t earlier_size = 0;
    const char *earlier = was_requested ? disk_read(trace->source, &earlier_size) : NULL;
    save_pending(trace, was_requested);
    int cause = child_start(child);
    if (cause && earlier)
        disk_replace(trace->source, earlier, earlier_size);
    else if (cause)
        unlink(trace->source);
    return cause;
}

static _Noreturn void die_not_executed(const char *program, int cause, const char *hint)
{
    bool has_slash = strchr(program, '/') != NULL;
    bool exists = has_slash ? disk_exists(program) : !!disk_find_program(program, getenv("PATH"));
    die_set_status(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
    if (cause == ENOENT && exists)
        die("cannot run %s: the interpreter that it names does not exist (check its #! line, "
            "also for Windows line ends)",
            program);
    if (cause == ENOENT && !has_slash)
        die("%s: command not found%s", program, text_or(hint, ""));
    die("cannot run %s: %s", program, strerror(cause));
}

static void save_checkpoint(const void *trace)
{
    struct trace pending = *(const struct trace *)trace;
    progress_silence();
    if (!pending.run.spool || !pending.source)
        return;
    destination_give_way(&pending);
    finish_checkpoint(&pending);
}

static bool save(struct trace *trace)
{
    const char *earlier = trace->source;
    destination_give_way(trace);
    if (trace->source != earlier)
        store_remember(trace->source);
    return store_save(trace);
}

static void note_exit(struct trace *trace, int status)
{
    struct run *run = &trace->run;
    run->duration_ns = clock_monotonic_ns() - run->started_clock_ns;
    if (WIFSIGNALED(status))
        run->exit_signal = KNOWN(WTERMSIG(status));
    else
        run->exit_code = KNOWN(WEXITSTATUS(status));
}

struct trace *launch_run(char **command, const struct launch_options *options)
{
    reserve_standard_streams();
    struct trace *trace = NEW(struct trace);
    describe_run(&trace->run, command, options);
    const char *fingerprints = tokens_fingerprint(strings_from_vector(environ));
    tokens_hide(trace, fingerprints);
    struct group group = group_examine();
    struct child child = child_prepare(command, prepare_recording(trace), options->silent);
    trace->run.pid = child.pid;
    if (trace->run.spool)
        spool_leave_fingerprints(trace->run.spool, fingerprints);
    trace->source = destination_choose(options->output, &trace->run);
    let_go_of_streams(options->kind != RUN_COMMAND);

    struct relay relay = {child.pid, group, witnesses_start(child.pid, group.is_split),
                          save_checkpoint, trace};
    group_split(&group, child.pid);
    int cause = start_program(&child, trace, options->output != NULL);
    if (cause)
        die_not_executed(command[0], cause, options->not_found_hint);
    unused_spool = NULL;
    note_exit(trace, relay_until_exit(&relay));
    if (trace->source)
        save(trace);
    relay_release_signals();
    return trace;
}

/* The pending trace may still be at the destination, so its spool is kept. */
static void save_elsewhere(struct trace *trace)
{
    const char *wanted = trace->source, *cause = strerror(errno), *scratch = scratch_directory();
    trace->source = scratch ? destination_in(scratch, &trace->run) : NULL;
    if (trace->source && store_save(trace)) {
        store_remember(trace->source);
        complain("cannot write the trace to %s: %s. It is in %s instead", wanted, cause,
                 trace->source);
    } else {
        trace->source = NULL;
        complain("cannot write the trace to %s: %s", wanted, cause);
    }
}

void launch_finish(struct trace *trace)
{
    const char *spool = trace->run.spool;
    finish_ended(trace);
    if (trace->source && !save(trace))
        save_elsewhere(trace);
    else if (spool)
        spool_remove(spool);
    store_prune(&trace->run);
}
