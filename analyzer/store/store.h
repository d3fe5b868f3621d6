/* Where traces are kept, and how commands find and open them. */
#pragma once

#include "trace/trace.h"

struct found_traces {
    string_list paths;
    string_list amiss; /* clauses on the folders among the arguments, such as a missing rank */
};

/* The trace files that arguments name: a file itself, the traces in a directory, and with no
 * argument the latest. Dies with a message when there is none. */
struct found_traces store_find(int count, char **arguments);

/* Reads a trace, or dies with a message. Finishes one that a killed launcher left. */
struct trace *store_open(const char *path);

/* `store_open` on the one trace that `argument` names; the latest for NULL. */
struct trace *store_open_one(const char *argument);

/* The same without dying: NULL, and a `problem` that names the file. */
struct trace *store_try_open(const char *path, const char **problem);

/* Whether the file starts as a trace does, of any format. */
bool store_holds_trace(const char *path);
/* Reads only the run. NULL when the file is no trace. */
const struct run *store_peek(const char *path);

/* Writes `trace` to its `source`. False, with errno, when it cannot. */
bool store_save(const struct trace *trace);

#define STORE_SUFFIX ".trace"

/* The default folder, which may not exist yet; NULL when the user has no home. */
const char *store_directory(void);
/* Creates that folder if it can. */
bool store_is_writable(void);

/* Makes the trace at `path` count when the latest is looked for, wherever it is. */
void store_remember(const char *path);

/* Removes the oldest default traces that are past the limits, to make up for this run. */
void store_prune(const struct run *run);
