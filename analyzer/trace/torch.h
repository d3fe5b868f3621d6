/* Lookups about torch that both the gathering of facts and the rules need. */
#pragma once

#include "trace/trace.h"

/* The interpreter in that process or, for a fork, in the one that it was forked from. */
const struct python *trace_python_of(const struct trace *trace, int process_id);

const struct framework *trace_framework_at(const struct trace *trace, const char *directory);

/* The copy of a framework that an environment's interpreter finds first. */
const struct framework *trace_framework_in(const struct trace *trace, const char *prefix,
                                           const char *name);

/* The copy of a framework that the interpreter in that process imported. */
const struct framework *trace_imported(const struct trace *trace, int process_id, const char *name);

/* Whether a mangled symbol is in one of torch's namespaces, or in its stable C interface. */
bool symbol_is_torchs(const char *name);

/* Whether a soname or path is that of libtorch, libc10 or one of their parts. */
bool library_is_torchs(const char *name);
