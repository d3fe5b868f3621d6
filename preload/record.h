/* What traced processes tell the analyzer: the one header that both sides share.
 *
 * A record is a header, a fixed body, and strings that each end in NUL, appended in one write.
 * A write can still be torn, so a reader checks each record and otherwise looks for the next
 * magic. A tracer inside a tracer may be another build: add types, body fields and strings only
 * at the end, and a reader takes what is missing as zero or empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A colon-separated list of folders, one for each cudatrace that is watching. */
#define RECORDS_VARIABLE "CUDATRACE_RECORDS"
#define RECORDS_FILE "records"
#define RECORDS_INTACT_FILE "intact" /* removed when a record is dropped */
#define PRELOAD_FILE "cudatrace-preload.so"
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls"

#define RECORD_MAGIC 0x31e7dac0U /* its first two bytes cannot occur in UTF-8 */

enum {
    RECORDS_FOLDERS_MAX = 4,
    RECORDS_FILE_MAX = 256 << 20,
    RECORDS_FILE_CROWDED = 192 << 20, /* the rest is kept for failures and CUDA */
    RECORD_SIZE_MAX = 128 << 10,      /* strings are cut to fit */
};

struct record_header {
    uint32_t magic;
    uint32_t checksum; /* of everything after it */
    uint32_t size;     /* header included; records are not aligned */
    uint16_t type;
    uint16_t body_size;
    uint32_t pid;
    uint32_t thread;
    uint64_t image;   /* when the program started: new at exec, inherited at fork */
    uint64_t time_ns; /* CLOCK_MONOTONIC */
};

/* Each comment gives the body, then the strings. An object is named by its real path. */
enum record_type {
    RECORD_PROCESS = 1,  /* record_process; executable, directory, arguments */
    RECORD_ENVIRONMENT,  /* none; NAME=value for each listed variable */
    RECORD_FORK,         /* record_fork; none. Written when the child first has news */
    RECORD_STARTED,      /* none; none. The loader has linked the program */
    RECORD_RESTART,      /* none; none. The auditor is about to execute the program afresh */
    RECORD_UNTRACED,     /* record_untraced; executable */
    RECORD_ATTEMPT,      /* record_attempt; name, caller, Python file, Python function */
    RECORD_SEARCH,       /* record_search; name or path to try, requester */
    RECORD_LOAD,         /* record_load; real path, path as opened, soname, each DT_NEEDED */
    RECORD_LOAD_UNDONE,  /* none; real path. It was mapped for a dlopen that failed */
    RECORD_UNLOAD,       /* none; real path */
    RECORD_LOADER_ERROR, /* none; what dlerror said of this thread's last attempt */
    RECORD_ENDED,        /* record_ended; none */
    RECORD_INITIALIZING, /* none; real path. The loader begins to call its initializers */
    RECORD_INITIALIZED,  /* none; real path. The last of them has returned */
    RECORD_MISSES, /* record_misses; each folder, the first time that a process has that list */

    RECORD_PYTHON = 32,      /* none; version, executable, prefix, each entry of sys.path */
    RECORD_PYTHON_MODULE,    /* none; name, file */
    RECORD_PYTHON_EXCEPTION, /* record_exception; type, message, innermost file, then the file,
                              * function and line of each frame */
    RECORD_PYTHON_CAUGHT,    /* the same */

    RECORD_DRIVER_FIRST = 64,
};

/* All zero when there is no such file. */
struct record_identity {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    int64_t modified_ns;
};

struct record_process {
    uint32_t ppid;
    uint32_t audited;
};

struct record_fork {
    uint32_t ppid;
    uint32_t ancestor; /* the nearest one that had written a record */
};

enum untraced_reason {
    UNTRACED_STATIC = 1,
    UNTRACED_PRIVILEGED,
    UNTRACED_OTHER_MACHINE,
    UNTRACED_ENVIRONMENT,
    UNTRACED_OTHER_USER,
};

/* May come from the child of a vfork, so no RECORD_FORK goes before it. */
struct record_untraced {
    uint32_t reason;
};

/* From whoever waited for the process. No RECORD_FORK goes before it. */
struct record_ended {
    uint32_t pid;
    int32_t status; /* as waitpid gives it */
};

enum attempt_flag {
    ATTEMPT_NO_LOAD = 1 << 0,   /* RTLD_NOLOAD: a question, not a request */
    ATTEMPT_NAMESPACE = 1 << 1, /* dlmopen outside the program's namespace */
    ATTEMPT_GLOBAL = 1 << 2,    /* RTLD_GLOBAL */
};

struct record_attempt {
    struct record_identity identity; /* when the name is a path */
    uint64_t flags;
};

enum search_stage {
    SEARCH_NAME, /* a new request: the name as it was asked for */
    SEARCH_LD_LIBRARY_PATH,
    SEARCH_RPATH_OR_RUNPATH,
    SEARCH_LD_SO_CACHE,
    SEARCH_DEFAULT_PATH,
};

/* Written before the loader opens the file, which may kill the process. */
struct record_search {
    struct record_identity identity;
    uint32_t stage;
    uint32_t dependency; /* for a DT_NEEDED entry or a preload, not for dlopen's own argument */
};

/* Folders, each with its last slash, that did not hold the name being searched for. */
struct record_misses {
    uint64_t list; /* a hash of them */
    uint64_t stage;
};

enum load_flag {
    LOAD_FLAG_PROGRAM = 1 << 0,
    LOAD_FLAG_INTERPRETER = 1 << 1,
    LOAD_FLAG_TRACER = 1 << 2,
    LOAD_FLAG_STARTUP = 1 << 3,
    LOAD_FLAG_UNREAD = 1 << 4, /* its memory was not safe to read: no soname, no DT_NEEDED */
};

struct record_load {
    struct record_identity identity;
    uint64_t flags;
};

enum exception_fate {
    EXCEPTION_UNCAUGHT,
    EXCEPTION_FORMATTED, /* into a string, which may or may not be shown later */
    EXCEPTION_PRINTED,
    EXCEPTION_LOGGED,
    EXCEPTION_IN_NOTEBOOK,
    EXCEPTION_IN_TEST,
    EXCEPTION_IN_WORKER,
    EXCEPTION_FATE_COUNT,
};

struct record_exception {
    uint32_t depth; /* 0 for the exception itself, then its causes in turn */
    uint32_t hidden;
    uint32_t fate;
};

#define RECORD_HASH_SEED 2166136261U

/* FNV-1a. */
static inline uint32_t record_hash(uint32_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t index = 0; index < size; index++)
        hash = (hash ^ bytes[index]) * 16777619U;
    return hash;
}

static inline uint32_t record_checksum(const unsigned char *record, size_t size)
{
    size_t start = offsetof(struct record_header, size);
    return record_hash(RECORD_HASH_SEED, record + start, size - start);
}

#include "preload/driver_record.h"
