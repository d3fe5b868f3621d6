/* Finds the copies of a library that a process had within reach: in its Python environment, the
 * active and the base one, toolkits, LD_LIBRARY_PATH, ld.so.cache and the default folders. */
#pragma once

#include "trace/trace.h"

/* Every copy, whatever its major: any name of libcudart finds libcudart.so.11.0 and .so.13. Links
 * to one file are one copy, found as `name` where a link has that name. Private copies with hashed
 * names are left out. Each is described in the trace. */
rival_list copies_of_library(struct trace *trace, int process_id, const char *name);

/* Those of them that have exactly this file name, and would load if their folder were searched. */
rival_list copies_named(struct trace *trace, int process_id, const char *name);

/* Gives each loaded CUDA or framework library, and libstdc++, its rivals. */
void copies_add_rivals(struct trace *trace);
