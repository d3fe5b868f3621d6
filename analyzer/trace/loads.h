/* What each process asked the loader for, and what came of it. */
#pragma once

#include "trace/diagnosis.h"
#include "trace/schema.h"

enum found_by {
    FOUND_BY_UNKNOWN,
    FOUND_BY_RPATH,
    FOUND_BY_LD_LIBRARY_PATH,
    FOUND_BY_RUNPATH,
    FOUND_BY_LD_SO_CACHE,
    FOUND_BY_DEFAULT_PATH,
    FOUND_BY_PATH,
    FOUND_BY_LD_PRELOAD,
};

/* One place that the loader looked. The auditor cannot tell RPATH from RUNPATH: folding says
 * RUNPATH for both, and the search model settles it. */
struct search_step {
    const char *path;
    enum found_by rule;
    const char *tag_owner; /* the file whose RPATH or RUNPATH named the place */
};
typedef LIST(struct search_step) search_step_list;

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

/* A request that mapped a new object, or that failed. The tracer's own object has none. */
struct load {
    int process;
    int64_t time_ns;
    enum load_kind kind;
    const char *name;          /* as it was asked for */
    const char *requested_by;  /* real path */
    const char *python_caller; /* the Python file that was running a dlopen, where known */
    const char *opened;        /* absolute, links unresolved: $ORIGIN is this one's folder */
    const char *path;          /* real path; a failed load has one if a file was found */
    struct file_identity identity;
    bool failed;       /* it never became usable, so it is not one of the run's libraries */
    const char *error; /* the loader's own words, where the program read them */
    bool unloaded;

    search_step_list trail;
    bool trail_observed;
    enum found_by found_by;
    bool found_by_observed;
    const char *tag_owner;
    struct load_diagnosis *diagnosis; /* for a failed load */
};
typedef LIST(struct load) load_list;

extern const struct enum_names found_by_names, load_kind_names;
extern const struct schema search_step_schema, file_identity_schema, load_schema;
