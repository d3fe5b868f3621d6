/* The run as a whole, its processes, and what the trace is known to lack. */
#pragma once

#include "trace/examination.h"

struct variable {
    const char *name;
    const char *value;
};
typedef LIST(struct variable) variable_list;

/* NULL when it was not set, or is not on the allow-list. */
const char *variables_get(const variable_list *variables, const char *name);

enum run_kind {
    RUN_COMMAND,
    RUN_SNAPSHOT, /* read from /proc by `pid`: nothing was observed as it happened */
    RUN_DOCTOR,
};

struct run {
    enum run_kind kind;
    const char *tracer_version;
    string_list command;
    const char *directory;
    const char *host;
    const char *user;
    const char *home;
    const char *real_home; /* only where links make it differ */
    const char *machine;   /* as uname -m */
    const char *kernel;
    const char *glibc;
    variable_list environment; /* as the user gave it, without the tracer's additions */
    struct optional rank;      /* when cudatrace itself ran as one rank of a job */
    machine_list machines;     /* those that doctor was asked about */
    bool is_static;            /* doctor started nothing */
    bool audited;
    int pid;                  /* of the command */
    int64_t started_unix;     /* seconds */
    int64_t started_clock_ns; /* CLOCK_MONOTONIC; every other time counts from here */
    int64_t duration_ns;
    struct optional exit_code; /* both unknown when the end was not seen */
    struct optional exit_signal;
    bool running;      /* `pid` read its records while it ran, so it has no end yet */
    const char *spool; /* where the records are, while the launcher has not gathered them */
};

typedef LIST(struct load) load_list;

/* One program image: an exec starts a new one under the same pid. */
struct process {
    int id;     /* its place in the trace, from 1 */
    int parent; /* the image that forked or executed it; 0 when that was not traced */
    int pid;
    int ppid;
    bool forked; /* no exec: it began with its parent's libraries */
    bool audited;
    bool rehearsed; /* it never ran: doctor made its loads in the model of the loader */
    const char *executable;
    string_list arguments;
    const char *directory;
    variable_list environment; /* at its start, without the tracer's additions */
    struct optional rank;
    int64_t started_ns;
    bool never_started; /* the loader was seen to begin linking it, and not to finish */
    /* Both unknown when nobody was seen to wait for it. Every image of one pid has that pid's
     * end, so a wrapper ends as the program that it became. */
    struct optional exit_code;
    struct optional exit_signal;
    int64_t ended_ns; /* when its end was seen */

    load_list loads; /* its own part of the trace's; not stored */
};
typedef LIST(struct process) process_list;

enum gap_kind {
    GAP_OTHER,
    GAP_RECORDS_LOST,
    GAP_PROCESS_UNTRACED,
    GAP_PROCESS_OUTLIVED,
    GAP_LAUNCHER_KILLED,
    GAP_TRACE_CUT,
    GAP_TRACE_DAMAGED,
    GAP_FACTS_MISSING,
};

/* A reason why the trace is not complete. */
struct gap {
    enum gap_kind kind;
    const char *detail; /* a clause that can follow "Incomplete: " */
};
typedef LIST(struct gap) gap_list;

extern const struct schema variable_schema, run_schema, process_schema, gap_schema;
