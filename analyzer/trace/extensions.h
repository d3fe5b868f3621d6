/* What is built on torch, what would build more, and what the program's source asks for. */
#pragma once

#include "knowledge/frameworks.h"
#include "trace/files.h"

/* The environment's own copy of a package, where one from elsewhere was imported instead. */
struct hidden_package {
    const char *directory;
    const char *package; /* the owner's record */
    bool has_binary;
};

/* A Python package, or a lone library, that is compiled against torch or ought to be. */
struct extension {
    const char *name;     /* as it is imported; the file's name for a lone library */
    const char *location; /* real: the package's folder, or the lone library */
    const char *torch;    /* the directory of the torch that was imported with it */
    int process;          /* the first that used it */
    const char *package;  /* the owner's record */
    enum place place;
    string_list libraries; /* those that link torch and that the run loaded or tried to */
    bool has_gpu_code;     /* in one of those */
    bool has_binary;       /* on disk, tried or not */
    const char *binary_for_other_python;
    string_list lost_files; /* libraries that its installer recorded, and that are gone */
    struct hidden_package *hidden;
};
typedef LIST(struct extension) extension_list;

/* One of torch's core libraries that loaded in place of the one that the package holds. */
struct torch_substitute {
    const char *path;
    const char *own_copy;
    const char *torch; /* the package's directory */
};
typedef LIST(struct torch_substitute) torch_substitute_list;

/* What torch would compile a CUDA extension with. */
struct build_tools {
    const char *torch;     /* the package's directory */
    const char *cuda_home; /* NULL when torch finds none */
    const char *chosen_by; /* "CUDA_HOME", "CUDA_PATH", "PATH" or "/usr/local/cuda" */
    const char *nvcc;      /* NULL when there is none in cuda_home */
    const char *nvcc_version;
    const char *nvcc_run; /* the one that the run started, if it did */
    const char *nvcc_run_version;
    const char *compiled; /* the first source that the run gave to nvcc */
    const char *conda;    /* conda, mamba or micromamba, where one could install a toolkit */
};

/* A telling phrase in the program's own source. The rest of the source is not kept. */
struct intent {
    enum intent_kind kind;
    const char *framework;
    const char *phrase;
    const char *file; /* NULL for a program given with -c */
    int line;
};
typedef LIST(struct intent) intent_list;

extern const struct schema extension_schema, torch_substitute_schema, build_tools_schema,
    intent_schema;
