/* The libraries that a process had within reach, whether or not the loader looked there. */
#pragma once

#include "trace/trace.h"

struct reach_folder {
    const char *path;
    enum place place;
    string_list names;
};

struct reach {
    const char *key;
    struct environment *environment; /* of its interpreter, else the active one; may be NULL */
    LIST(struct reach_folder) folders;
    struct map visited;
};

/* Its environments, toolkits and LD_LIBRARY_PATH. Processes with the same settings share one. */
struct reach *reach_of(struct trace *trace, int process_id);

/* ld.so.cache, the default folders, and those that the run's files lie in or name in an RPATH. */
struct reach *reach_of_machine(struct trace *trace);
