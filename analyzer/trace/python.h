/* Python interpreters, as seen from inside them and from their environments on disk. */
#pragma once

#include "trace/schema.h"

/* A top-level package or module that was imported. */
struct python_module {
    const char *name;
    const char *file;
};
typedef LIST(struct python_module) python_module_list;

struct python_exception {
    const char *type;
    const char *message;
    int64_t time_ns;
};

struct python {
    int process;
    const char *executable; /* sys.executable, links unresolved: it names the env */
    const char *version;
    const char *prefix;
    string_list search_path; /* sys.path */
    python_module_list modules;
    struct python_exception *exception; /* the uncaught one */
};
typedef LIST(struct python) python_list;

/* An installed copy of torch, TensorFlow or the like. */
struct framework {
    const char *name;
    const char *directory;
    bool imported;
    const char *version;
    const char *built_for_cuda; /* NULL for a CPU build, and when unknown */
    bool cpu_only;
    const char *package; /* the owner's record */
};
typedef LIST(struct framework) framework_list;

extern const struct schema python_schema, framework_schema;
