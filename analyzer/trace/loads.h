/* What each process asked the loader for, and what came of it. */
#pragma once

#include "trace/diagnosis.h"
#include "trace/run.h"
#include "trace/search.h"

enum load_kind {
    LOAD_NEEDED, /* DT_NEEDED */
    LOAD_DLOPEN,
    LOAD_PRELOADED,
    LOAD_INTERPRETER, /* ld.so itself */
};

/* Tells a file from one that later took its place. */
struct file_identity {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    int64_t modified_ns;
};

/* Symbols that a library or its dependencies define, and that an earlier, unrelated library
 * answers for, because that one is in the global scope. */
struct capture {
    const char *captor;
    const char *opened_by; /* who opened it with RTLD_GLOBAL; NULL when the program began with it */
    bool is_cxx_runtime;   /* each has a libstdc++, whose locale the loader merges in any scope */
    int symbol_count;
    string_list symbols; /* the first few, demangled */
};

/* A request that mapped a new object, or that failed. The tracer's own object has none. */
struct load {
    int process;
    enum load_kind kind;
    int64_t time_ns;
    const char *name;          /* as it was asked for */
    const char *requested_by;  /* real path */
    const char *python_caller; /* the Python file that was running a dlopen, where known */
    const char *python_function;
    const char *opened; /* absolute, links unresolved: $ORIGIN is this one's folder */
    const char *path;   /* real path; a failed load has one if a file was found */
    struct file_identity identity;
    const char *error; /* the loader's own words, where the program read them */
    bool failed;       /* it never became usable, so it is not one of the run's libraries */
    /* Only the lack of a new object says that it failed. The name may lead to a file that was
     * loaded already, or the process may have been killed meanwhile. */
    bool failure_inferred;
    bool recovered; /* it failed, but the process got that library anyway */
    /* The process died of a signal with this dlopen still open, as in an initializer. Set on
     * each load that the dlopen brought in. */
    bool unfinished;
    bool initializing; /* of those, the one whose initializers were running, where known */
    bool unloaded;
    int64_t unloaded_ns;
    int64_t global_ns; /* when a dlopen made its symbols, and its dependencies', global */

    search_step_list trail;
    const char *tag_owner;
    enum found_by found_by;
    bool trail_observed;
    bool found_by_observed;
    bool requester_inferred;
    struct load_diagnosis *diagnosis; /* for the first failed load of a request */
    struct replay *own_copy; /* how to load the copy meant for the requester, if this one beat it */
    struct capture *capture; /* looked for only in the last dlopen of a process that crashed */
};

/* The Python file that asked for it, where that is known, or else the library or program. */
const char *load_asker(const struct load *load);

/* A library of torch's operators that a failed C++ program was built to find, and never loaded. */
struct idle_library {
    int process;
    const char *path;
    bool is_called_for; /* the program has calls that only such a library gives a meaning to */
};
typedef LIST(struct idle_library) idle_library_list;

extern const struct enum_names load_kind_names;
extern const struct schema file_identity_schema, load_schema, idle_library_schema;
