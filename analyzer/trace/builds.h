/* The compilers that failed in a run, and those that the machine has or lacks. */
#pragma once

#include "trace/schema.h"

struct host_compiler {
    const char *path;
    const char *family; /* "gcc" or "clang" */
    int major;          /* 0 when it would not say */
};
typedef LIST(struct host_compiler) host_compiler_list;

/* A run of nvcc, or of a host compiler outside one, that was given a source and did not succeed. */
struct failed_compile {
    int process;
    const char *source;
    bool retried;              /* a later one of a source of that name succeeded */
    struct host_compiler host; /* the one that ran, if any did */
    bool includes_torch;
    const char *python_headers; /* where it was told that Python.h is, and that is not there */

    const char *nvcc; /* NULL for a host compiler, as is the rest */
    const char *nvcc_version;
    string_list architectures;       /* those asked for: "70", "90a" */
    string_list known_architectures; /* by --list-gpu-arch; empty where there is none */
    const char *stage;               /* the last program that it started; NULL for none */
    int newest_host;                 /* the last major of that family that its headers accept */
    bool host_check_waived;          /* -allow-unsupported-compiler */
};
typedef LIST(struct failed_compile) failed_compile_list;

/* A row of knowledge/build_tools.h that the run's last process could not have started. */
struct absent_tool {
    const char *name;
    const char *wanted;    /* what its variable names, where that is set */
    const char *elsewhere; /* a copy that is installed, off PATH or under another name */
    bool called_for;       /* by the last builder or shell that failed */
};
typedef LIST(struct absent_tool) absent_tool_list;

struct build {
    failed_compile_list failures; /* the last few, the latest first */
    absent_tool_list absent_tools;
    host_compiler_list compilers; /* each g++ that is installed; only where a compiler ran */
    const char *conda;            /* conda, mamba or micromamba, where one could install more */
};

extern const struct schema build_schema;
