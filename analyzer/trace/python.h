/* Python interpreters, as seen from inside them and from their environments on disk. */
#pragma once

#include "base/map.h"
#include "trace/files.h"
#include "trace/schema.h"

/* A top-level package or module that was imported. */
struct python_module {
    const char *name;
    const char *file;
    const char *package; /* the owner's record, for frameworks and what is built on them or CUDA */
};
typedef LIST(struct python_module) python_module_list;

/* A line of a traceback. Those of importlib and ctypes are left out. */
struct python_frame {
    const char *file;     /* absolute, or a name such as "<string>" */
    const char *function; /* "<module>" while the file is being imported or run */
    int line;
};
/* The innermost is last. A very long traceback loses its middle. */
typedef LIST(struct python_frame) python_frame_list;

struct python_cause {
    const char *type;
    const char *message;
    const char *file;
    python_frame_list frames;
    bool hidden; /* by a `from None` further out, so the user did not see it */
};

/* What put a caught exception before the user. */
enum shown_by {
    SHOWN_BY_PROGRAM,  /* traceback.print_exc and the like */
    SHOWN_BY_LOG,      /* the program may have carried on */
    SHOWN_BY_NOTEBOOK, /* a cell failed */
    SHOWN_BY_TEST,     /* a test failed, or could not be collected */
    SHOWN_BY_WORKER,   /* a thread or a worker process died of it, or handed it to its parent */
};

struct python_exception {
    const char *type;
    const char *message;
    const char *file;                 /* of its innermost frame outside importlib and ctypes */
    LIST(struct python_cause) causes; /* __cause__ or else __context__, from the outside in */
    int64_t time_ns;
    python_frame_list frames;
    enum shown_by shown_by; /* only in `shown` */
};
typedef LIST(struct python_exception) python_exception_list;

struct python {
    int process;
    const char *executable; /* sys.executable, links unresolved: it names the env */
    const char *version;
    const char *prefix;
    const char *environment; /* the key of its struct environment */
    string_list search_path; /* sys.path */
    python_module_list modules;
    struct python_exception *exception; /* the uncaught one */
    python_exception_list shown;        /* caught, yet shown: in order, each only the first time */
};
typedef LIST(struct python) python_list;

enum environment_kind {
    ENVIRONMENT_SYSTEM, /* any installation that is none of the others: a distribution's, pyenv's */
    ENVIRONMENT_CONDA,
    ENVIRONMENT_VENV,
    ENVIRONMENT_UV,
};

/* A package that a project's manifest names. */
struct dependency {
    const char *name;  /* normalized */
    const char *group; /* the dependency group, extra or pixi feature; NULL for the main list */
    bool is_extra;
};

/* A project with a lock file, whose next sync undoes what its manifest does not ask for. */
struct project {
    const char *tool;     /* "uv", "pixi" or "poetry" */
    const char *program;  /* by absolute path; NULL when it was not found */
    const char *manifest; /* pyproject.toml or pixi.toml */
    LIST(struct dependency) dependencies;
};

/* An entry of sys.path that leads through a link. */
struct folder_link {
    const char *path;
    const char *real;
};

/* Where an interpreter of the run lives, or what the shell had activated. */
struct environment {
    const char *prefix; /* real: the environment's key */
    enum environment_kind kind;
    const char *name;   /* as a prompt shows it; NULL for a system Python */
    const char *python; /* its interpreter, links unresolved; NULL when it has none */
    const char *python_version;
    bool used;                /* an interpreter of the run belongs to it */
    const char *activated_by; /* "VIRTUAL_ENV" or "CONDA_PREFIX" */
    const char *base;         /* the prefix of conda's base, or of the Python that made a venv */
    enum installer installer; /* what to install with: conda, uv or pip */
    bool has_pip;
    bool externally_managed; /* pip refuses to install into it */
    const char *conda;       /* conda, mamba or micromamba, by absolute path */
    const char *uv;
    struct project *project;
    string_list site_packages; /* real, as are the next two */
    const char *user_site;     /* only when it is on sys.path */
    string_list python_path;   /* the entries of PYTHONPATH that exist */
    /* The real folders of sys.path, in its order, of which the trace has every package; conda's
     * records come with them. Empty when the trace has only the packages that have to do with CUDA.
     */
    string_list package_folders;
    LIST(struct folder_link) folder_links;

    /* Not stored. */
    package_list packages;         /* in the order that Python comes to them, then conda's others */
    struct map packages_by_name;   /* normalized name or alias, to a package_list in that order */
    struct map packages_by_module; /* the same, by an entry of their `modules` */
    struct need_index *needs;      /* graph/needs.c fills it at first use */
};
typedef LIST(struct environment) environment_list;

/* A copy of torch, TensorFlow or the like. One environment's are in the order of sys.path. */
struct framework {
    const char *name;        /* as it is imported */
    const char *directory;   /* real */
    const char *environment; /* whose interpreter finds it */
    enum place place;        /* PLACE_OTHER: the script's folder, an editable install */
    bool imported;
    const char *version;
    const char *built_for_cuda; /* NULL for a CPU build, and when unknown; "12" or "12.4" */
    const char *built_for_rocm;
    bool cpu_only;
    const char *package; /* the owner's record */
};
typedef LIST(struct framework) framework_list;

extern const struct enum_names environment_kind_names, shown_by_names;
extern const struct schema python_schema, environment_schema, framework_schema;
