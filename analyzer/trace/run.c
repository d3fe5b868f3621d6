#include "trace/run.h"

#include "base/text.h"

// clang-format off
DEFINE_SCHEMA(variable,
    REQUIRED_FIELD(variable, name),
    REQUIRED_FIELD(variable, value));

DEFINE_ENUM_NAMES(run_kind,
    [RUN_COMMAND] = "command",
    [RUN_SNAPSHOT] = "snapshot",
    [RUN_DOCTOR] = "doctor");

DEFINE_SCHEMA(run,
    ENUM_FIELD(run, kind, run_kind_names),
    FIELD(run, tracer_version),
    FIELD(run, command),
    FIELD(run, directory),
    FIELD(run, host),
    FIELD(run, user),
    FIELD(run, home),
    FIELD(run, real_home),
    FIELD(run, machine),
    FIELD(run, kernel),
    FIELD(run, glibc),
    LIST_FIELD(run, environment, variable_schema),
    FIELD(run, rank),
    LIST_FIELD(run, machines, machine_schema),
    FIELD(run, is_static),
    FIELD(run, audited),
    FIELD(run, pid),
    FIELD(run, started_unix),
    FIELD(run, started_clock_ns),
    FIELD(run, duration_ns),
    FIELD(run, exit_code),
    FIELD(run, exit_signal),
    FIELD(run, running),
    FIELD(run, spool));

DEFINE_SCHEMA(process,
    FIELD(process, id),
    FIELD(process, parent),
    FIELD(process, pid),
    FIELD(process, ppid),
    FIELD(process, forked),
    FIELD(process, audited),
    FIELD(process, rehearsed),
    FIELD(process, executable),
    FIELD(process, arguments),
    FIELD(process, directory),
    SHARED_LIST_FIELD(process, environment, variable_schema),
    FIELD(process, rank),
    FIELD(process, started_ns),
    FIELD(process, never_started),
    FIELD(process, exit_code),
    FIELD(process, exit_signal),
    FIELD(process, ended_ns));

DEFINE_ENUM_NAMES(gap_kind,
    [GAP_OTHER] = "other",
    [GAP_RECORDS_LOST] = "records_lost",
    [GAP_PROCESS_UNTRACED] = "process_untraced",
    [GAP_PROCESS_OUTLIVED] = "process_outlived",
    [GAP_LAUNCHER_KILLED] = "launcher_killed",
    [GAP_TRACE_CUT] = "trace_cut",
    [GAP_TRACE_DAMAGED] = "trace_damaged",
    [GAP_FACTS_MISSING] = "facts_missing");

DEFINE_SCHEMA(gap,
    ENUM_FIELD(gap, kind, gap_kind_names),
    REQUIRED_FIELD(gap, detail));
// clang-format on

const char *variables_get(const variable_list *variables, const char *name)
{
    list_each (variable, variables)
        if (text_equal(variable->name, name))
            return variable->value;
    return NULL;
}
