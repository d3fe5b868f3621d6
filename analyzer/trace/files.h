/* The files that a run loaded or could have loaded, and who installed them. */
#pragma once

#include "trace/packages.h"
#include "trace/search.h"

enum origin {
    ORIGIN_OTHER,
    ORIGIN_CONDA,
    ORIGIN_PIP,
    ORIGIN_SYSTEM,
    ORIGIN_DRIVER,
};

enum claim_state {
    CLAIM_UNCHECKED, /* the record has nothing to compare with */
    CLAIM_MATCHES,
    CLAIM_DIFFERS,
};

/* A package's record of a file. */
struct claim {
    const char *package;
    enum claim_state state;
    struct optional size; /* as recorded */
    bool is_link;         /* it installed a link where there is now a file */
};
typedef LIST(struct claim) claim_list;

/* Where a copy of a library was come across. The first that applies counts. */
enum place {
    PLACE_OTHER,
    PLACE_ENVIRONMENT, /* the interpreter's prefix or its site-packages */
    PLACE_USER_SITE,
    PLACE_PYTHONPATH,
    PLACE_ACTIVE_ENVIRONMENT,
    PLACE_BASE_ENVIRONMENT,
    PLACE_TOOLKIT,
    PLACE_LD_LIBRARY_PATH,
    PLACE_LD_SO_CACHE,
    PLACE_DEFAULT_PATH,
};

/* Another copy on disk of a library that loaded, of the same major or not. */
struct rival {
    const char *path;     /* real; the trace has its file */
    const char *found_as; /* links unresolved */
    enum place place;
    enum rival_loss loss;
    enum found_by rule;    /* by which a search would come to it, if any would */
    const char *tag_owner; /* whose RPATH or RUNPATH that is */
};
typedef LIST(struct rival) rival_list;

/* Unless a file is present, the trace says only what the run itself saw of it. */
enum file_state {
    FILE_PRESENT,
    FILE_DELETED,
    FILE_REPLACED, /* since it was loaded */
    FILE_UNREADABLE,
};

struct file {
    const char *path; /* real: the file's key */
    enum file_state state;
    int64_t size;
    const char *damage; /* why it cannot be loaded on this machine: a clause */
    const char *soname;
    string_list needed;
    const char *rpath;
    const char *runpath;
    const char *component;      /* NULL unless it is part of CUDA */
    const char *version;        /* of a CUDA or framework library, or of libstdc++ */
    const char *version_source; /* "binary", "package", "header", "version.json" and so on */
    bool static_cudart;         /* it holds a CUDA runtime of its own, as most of NVIDIA's do */
    const char *static_cudart_version;
    enum origin origin;
    const char *package;       /* the owner's record */
    const char *owner_problem; /* why the owner is unknown, where there is a cause: a clause */
    claim_list claims;         /* only when there are several, or one that differs */
    const char *environment;   /* the prefix of the conda or virtual environment that it is in */
    const char *toolkit;       /* the root of the toolkit that it is in */
    rival_list rivals;
};
typedef LIST(struct file) file_list;

/* A CUDA toolkit on the machine, used or not. */
struct toolkit {
    const char *root; /* real */
    const char *version;
    const char *version_source;
    const char *cudnn_version;
    const char *nvcc;
    string_list named_by; /* "CUDA_HOME", "CUDA_PATH", "PATH", "/usr/local/cuda" */
};
typedef LIST(struct toolkit) toolkit_list;

/* True when no package that lists the file installed these bytes. */
bool file_is_altered(const struct file *file);

extern const struct enum_names origin_names, place_names, file_state_names;
extern const struct schema file_schema, toolkit_schema;
