/* One dlopen with all that it brought in, or the start of a program. Success is seen, as objects
 * arrive; failure is mostly what is left when the thread moves on. */
#pragma once

#include "fold/state.h"

struct request {
    struct fold_process *owner;
    size_t position; /* in the fold's list, which may hold it earlier too */
    load_list loads; /* for a dlopen, its own comes first; one with no name is dropped */

    struct load *opening; /* the dlopen's own; NULL at start-up */
    uint64_t attempt_flags;
    struct load *searching;           /* what the loader is looking for now */
    struct record_identity candidate; /* the file that it tried last */
    const char *candidate_path;

    bool active;        /* the loader was seen working on it */
    bool needs_unknown; /* of an object that it mapped */
    bool past_preloads;
    bool undone;
    bool settled;
};

struct request *request_create(struct fold *fold, struct fold_process *owner);
/* The loader has turned to it: threads are served in another order than they ask. */
void request_activate(struct fold *fold, struct request *request);
struct load *request_add_load(struct request *request, enum load_kind kind, const char *name,
                              int64_t time_ns);

/* Fills `load` from a RECORD_LOAD, and remembers it under each name that it answers to. */
void request_map(struct request *request, struct load *load, const struct record *record);
/* The search has ended without mapping anything. True when that is a failure. */
bool request_end_search(struct request *request);
/* `final` when the thread was never heard from again. */
void request_settle(struct request *request, bool final);

/* These two also look at what the process was forked with. */
struct load *process_find_load(const struct fold_process *owner, const char *key);
struct request *process_find_needer(const struct fold_process *owner, const char *name);
