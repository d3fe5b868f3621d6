/* What the parts of the fold share. */
#pragma once

#include "fold/record.h"
#include "trace/trace.h"

struct formatted;
struct request;

struct fold_process {
    struct process *process;
    const struct fold_process *forked_from;
    struct fold_process *earlier_image; /* that executed this one */
    bool executed_another;
    uint32_t fork_ancestor; /* 0 until its RECORD_FORK comes */
    bool restarting;
    bool replaced; /* by its restart, which took over `process` */
    struct python *python;
    struct python_exception *exception; /* the latest, whose causes may follow */

    struct map loads;    /* by real path, name, soname and file: what a request could match */
    struct map needed;   /* each DT_NEEDED name, to the request that first had it */
    struct map attempts; /* the file name in each dlopen, to its latest request */
    struct map threads;  /* to each one's latest request */
    struct request *startup;
};

struct fold {
    struct trace *trace;
    struct map processes;        /* by image and pid */
    struct map processes_by_pid; /* the latest, until it is seen to end */
    struct map environments;     /* the lists that processes share, by their entries */
    struct map trails;           /* those that loads share, by their start and what was added */
    struct map folder_lists;     /* by the hash in RECORD_MISSES */
    LIST(struct request) requests;
    LIST(struct formatted) formatted; /* exceptions that nobody has been shown so far */
};

/* Takes in the records about processes, and gives the process that any record belongs to: NULL
 * for one that belongs to none. */
struct fold_process *fold_process(struct fold *fold, const struct record *record);
/* The launcher saw how the command ended. */
void fold_processes_finish(struct fold *fold);

void fold_loader_record(struct fold *fold, struct fold_process *owner, const struct record *record);
/* Settles the requests that are still open, and fills the trace's list of loads. */
void fold_loads_finish(struct fold *fold);

void fold_python(struct fold *fold, struct fold_process *owner, const struct record *record);
