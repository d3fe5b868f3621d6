#include "launch/live.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/gather.h"
#include "facts/python/infer.h"
#include "formats/json_text.h"
#include "launch/snapshot.h"
#include "os/disk.h"
#include "os/proc.h"
#include "preload/record.h"
#include "store/spool.h"
#include "store/tokens.h"

static bool is_cudatrace(int pid)
{
    return text_equal(path_name(disk_link_target(proc_path(pid, "exe"))), "cudatrace");
}

/* A shell's $! and Jupyter's list of kernels both give the pid of the launcher. */
static int program_of(int pid)
{
    if (!is_cudatrace(pid))
        return pid;
    const char *list = disk_read(proc_path(pid, text_format("task/%d/children", pid)), NULL);
    string_list children = text_words(list, " ");
    int64_t child;
    list_each (word, &children)
        if (text_to_integer(word, &child) && !is_cudatrace((int)child))
            return (int)child;
    return pid;
}

static const char *spool_among(const string_list *environment)
{
    list_each (entry, environment) {
        if (!text_starts_with(entry, RECORDS_VARIABLE "="))
            continue;
        string_list spools = text_words(text_after(entry, "="), ":");
        list_each (spool, &spools)
            if (spool_exists(spool))
                return spool;
    }
    return NULL;
}

/* NULL when the process has left no records. */
static struct trace *read_records(const struct run *snapshot, const char *spool)
{
    struct trace *trace = NEW(struct trace);
    struct run *run = &trace->run;
    *run = *snapshot;
    run->kind = RUN_COMMAND;
    run->running = true;
    spool_fold(spool, trace);
    if (!trace->processes.count)
        return NULL;
    run->audited = list_first(&trace->processes)->audited;
    run->duration_ns = clock_monotonic_ns() - run->started_clock_ns;
    run->started_unix -= run->duration_ns / NANOSECONDS_PER_SECOND;
    infer_pythons(trace);
    return trace;
}

/* /proc shows neither the modules with no library nor the last error. */
static void take_python_state(struct trace *trace, const char *path)
{
    json_t *json = json_text_read(path);
    struct python *python = json ? schema_decode(&python_schema, json) : NULL;
    json_decref(json);
    if (!python)
        die("%s=%s does not describe an interpreter", PYTHON_STATE_VARIABLE, path);
    python->process = trace->processes.items[0]->id;
    trace->pythons = (python_list){0};
    list_push(&trace->pythons, python);
}

struct trace *live_take(int pid)
{
    pid = program_of(pid);
    struct trace *snapshot = snapshot_take(pid);
    string_list environment = proc_strings(pid, "environ");
    const char *spool = spool_among(&environment), *state = getenv(PYTHON_STATE_VARIABLE);
    struct trace *trace = spool ? read_records(&snapshot->run, spool) : NULL;
    if (!trace && state)
        take_python_state(snapshot, state);
    trace = trace ? trace : snapshot;
    facts_gather(trace);
    tokens_hide(trace, tokens_fingerprint(environment));
    return trace;
}
