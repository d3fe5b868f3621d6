/* Reads any number of traces in the memory of one. */
#pragma once

#include "store/store.h"

/* Either may be called with a pool current that is freed when it returns. */
struct trace_visitor {
    void (*take)(void *context, const struct trace *trace);
    void (*take_problem)(void *context, const char *problem);
    void *context;
};

/* A file that cannot be read is named on stderr, and the rest are still read. Returns the number
 * that were. What is amiss in a folder goes to `take_problem` too. */
size_t traces_visit(const struct found_traces *found, const struct trace_visitor *visitor);
