#include "store/coverage.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"

/* Each tells a rank how many there are. */
static const char *const job_size_names[] = {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                             "SLURM_STEP_NUM_TASKS"};

static void note_untraced_command(struct trace *trace)
{
    list_each (process, &trace->processes)
        if (process->pid == trace->run.pid)
            return;
    const char *program = text_or(list_first(&trace->run.command), "the program");
    /* A cudatrace inside this one loads nothing itself. */
    if (!trace->gaps.count && !text_equal(path_name(program), "cudatrace"))
        trace_add_gap(trace, GAP_PROCESS_UNTRACED,
                      "%s left no records, as happens when a program is static, setuid or 32-bit",
                      program);
}

static int64_t job_size(const variable_list *variables)
{
    int64_t size;
    array_each (name, job_size_names)
        if (text_to_integer(variables_get(variables, *name), &size))
            return size;
    return 0;
}

/* A script that starts its own ranks sets RANK and WORLD_SIZE from inside them, so only their
 * children show it, and most have none. torchrun also says how many are on this host. */
static bool may_span_hosts(const variable_list *variables)
{
    const char *size = variables_get(variables, "WORLD_SIZE");
    const char *local_size = variables_get(variables, "LOCAL_WORLD_SIZE");
    return !size || (local_size && !text_equal(local_size, size));
}

/* Ranks on other hosts cannot reach this one's records. */
static void note_ranks_elsewhere(struct trace *trace)
{
    struct map ranks = {0};
    int64_t rank_count = 0, size = 0;
    bool ran_srun = false;
    list_each (process, &trace->processes) {
        ran_srun |= text_equal(path_name(process->executable), "srun");
        int64_t its_size = job_size(&process->environment);
        /* A size that cudatrace itself was given belongs to a job outside it. */
        if (!process->rank.known || !its_size || its_size == job_size(&trace->run.environment))
            continue;
        rank_count += map_add(&ranks, text_format("%" PRId64, process->rank.value));
        if (its_size > size && may_span_hosts(&process->environment))
            size = its_size;
    }
    if (rank_count < size)
        trace_add_gap(trace, GAP_PROCESS_UNTRACED,
                      "only %" PRId64 " of the job's %" PRId64 " ranks are here; to see the other "
                      "hosts, trace on each with -o DIR/%%h-%%r.trace",
                      rank_count, size);
    else if (ran_srun && !rank_count)
        trace_add_gap(trace, GAP_PROCESS_UNTRACED,
                      "srun's tasks left no records on this host; use `srun cudatrace -o "
                      "DIR/%%r.trace ...`");
}

void coverage_note_gaps(struct trace *trace)
{
    note_untraced_command(trace);
    note_ranks_elsewhere(trace);
}
