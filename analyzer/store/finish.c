#include "store/finish.h"

#include <unistd.h>

#include "base/text.h"
#include "facts/gather.h"
#include "facts/host.h"
#include "facts/python/infer.h"
#include "os/disk.h"
#include "store/containers.h"
#include "store/coverage.h"
#include "store/spool.h"
#include "store/store.h"
#include "store/survivors.h"
#include "store/tokens.h"

enum {
    /* Helpers such as Python's resource tracker end just after their parent. */
    STRAGGLER_PATIENCE_MS = 500
};

static void fold_afresh(struct trace *trace)
{
    *trace = (struct trace){.run = trace->run, .source = trace->source};
    spool_fold(trace->run.spool, trace);
}

static void add_facts(struct trace *trace, const char *fingerprints)
{
    coverage_note_gaps(trace);
    containers_note_gaps(trace);
    infer_pythons(trace);
    facts_gather(trace);
    tokens_hide(trace, fingerprints);
}

static void note_survivor(struct trace *trace, struct survivor survivor)
{
    if (survivor.pid)
        trace_add_gap(trace, GAP_PROCESS_OUTLIVED,
                      "%s (pid %d) was still running at the end, and what it loads later is not "
                      "here",
                      text_or(survivor.executable, "a child"), survivor.pid);
}

void finish_ended(struct trace *trace)
{
    if (trace->run.spool) {
        struct survivor survivor = survivors_await(&trace->run, STRAGGLER_PATIENCE_MS);
        fold_afresh(trace);
        note_survivor(trace, survivor);
    }
    trace->run.spool = NULL;
    add_facts(trace, tokens_fingerprint(strings_from_vector(environ)));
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
    add_facts(&trace, spool_fingerprints(trace.run.spool));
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
    struct survivor survivor = survivors_await(&trace->run, 0);
    fold_afresh(trace);
    if (!trace->run.exit_code.known && !trace->run.exit_signal.known)
        note_unseen_end(trace, launcher_lives);
    else
        note_survivor(trace, survivor);
    /* An earlier release left none. */
    add_facts(trace,
              text_or(spool_fingerprints(spool), tokens_fingerprint(strings_from_vector(environ))));
    if (!may_save || launcher_lives || survivor.pid)
        return;
    trace->run.spool = NULL;
    struct trace saved = *trace;
    saved.source = disk_real_path(trace->source);
    if (saved.source && store_save(&saved))
        spool_remove(spool);
}
