#include "store/finish.h"

#include <poll.h>
#include <unistd.h>

#include "base/text.h"
#include "facts/gather.h"
#include "facts/host.h"
#include "facts/python/infer.h"
#include "os/disk.h"
#include "store/coverage.h"
#include "store/spool.h"
#include "store/store.h"
#include "store/tokens.h"

enum {
    /* Helpers such as Python's resource tracker end just after their parent. */
    STRAGGLER_POLLS = 100,
    STRAGGLER_POLL_MS = 5,
};

static void fold_afresh(struct trace *trace)
{
    *trace = (struct trace){.run = trace->run, .source = trace->source};
    spool_fold(trace->run.spool, trace);
}

static const struct process *find_survivor(const struct trace *trace)
{
    list_each (process, &trace->processes)
        if (spool_has_writer(trace->run.spool, process->pid))
            return process;
    return NULL;
}

static void wait_for_stragglers(struct trace *trace)
{
    int polls = 0;
    list_each (process, &trace->processes)
        for (; polls < STRAGGLER_POLLS && spool_has_writer(trace->run.spool, process->pid); polls++)
            poll(NULL, 0, STRAGGLER_POLL_MS);
    if (!polls)
        return;
    fold_afresh(trace);
    const struct process *survivor = find_survivor(trace);
    if (survivor)
        trace_add_gap(trace, GAP_PROCESS_OUTLIVED,
                      "%s (pid %d) was still running at the end, and what it loads later is not "
                      "here",
                      text_or(survivor->executable, "a child"), survivor->pid);
}

static void add_facts(struct trace *trace)
{
    tokens_hide(trace, strings_from_vector(environ));
    coverage_note_gaps(trace);
    infer_pythons(trace);
    facts_gather(trace);
}

void finish_ended(struct trace *trace)
{
    if (trace->run.spool) {
        fold_afresh(trace);
        wait_for_stragglers(trace);
    }
    trace->run.spool = NULL;
    add_facts(trace);
}

static void note_unseen_end(struct trace *trace, bool launcher_lives)
{
    trace_add_gap(trace, GAP_LAUNCHER_KILLED, "%s",
                  launcher_lives ? "the program is still running"
                                 : "cudatrace was killed before it saw the program end");
}

void finish_checkpoint(const struct trace *pending)
{
    struct trace trace = *pending;
    fold_afresh(&trace);
    note_unseen_end(&trace, false);
    add_facts(&trace);
    store_save(&trace);
}

static bool spool_is_here(const struct run *run)
{
    struct run here = {0};
    host_describe(&here);
    return text_equal(here.host, run->host) && spool_exists(run->spool);
}

void finish_abandoned(struct trace *trace, bool may_save)
{
    const char *spool = trace->run.spool;
    if (!spool_is_here(&trace->run)) {
        if (!trace->processes.count)
            trace_add_gap(trace, GAP_LAUNCHER_KILLED,
                          "cudatrace was killed or is still running, and its records are out of "
                          "reach: run `cudatrace report` on %s, while %s is there",
                          text_or(trace->run.host, "the same host"), spool);
        return;
    }
    bool launcher_lives = spool_is_in_use(spool);
    fold_afresh(trace);
    if (!trace->run.exit_code.known && !trace->run.exit_signal.known)
        note_unseen_end(trace, launcher_lives);
    add_facts(trace);
    if (!may_save || launcher_lives || find_survivor(trace))
        return;
    trace->run.spool = NULL;
    struct trace saved = *trace;
    saved.source = disk_real_path(trace->source);
    if (saved.source && store_save(&saved))
        spool_remove(spool);
}
