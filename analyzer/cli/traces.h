/* Reads any number of traces in the memory of one. */
#pragma once

#include "trace/trace.h"

/* Both are called with a pool current that is freed when they return. */
struct trace_visitor {
    void (*take)(void *context, const struct trace *trace);
    void (*take_problem)(void *context, const char *problem);
    void *context;
};

/* A file that cannot be read is named on stderr, and the rest are still read. Returns the number
 * that were. */
size_t traces_visit(const string_list *paths, const struct trace_visitor *visitor);
