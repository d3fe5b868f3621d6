/* Installed packages, whoever installed them. graph/graph.h answers questions about them. */
#pragma once

#include "trace/schema.h"

enum installer {
    INSTALLER_UNKNOWN,
    INSTALLER_CONDA,
    INSTALLER_PIP,
    INSTALLER_UV,
    INSTALLER_DPKG,
    INSTALLER_RPM,
    INSTALLER_TOOLKIT,
};

/* A Python distribution that came inside a conda package: torch, in conda's pytorch. */
struct package_alias {
    const char *name;
    const char *version;
};
typedef LIST(struct package_alias) package_alias_list;

/* Files that an earlier installed package lists too, with other contents. */
struct overlap {
    const char *package; /* that one's record */
    const char *module;  /* the top-level folder that holds the most of them */
    int file_count;
    const char *example; /* a binary, if one is among them */
    const char *on_disk; /* the record of the package whose `example` is there now */
};
typedef LIST(struct overlap) overlap_list;

struct package {
    const char *record; /* its conda-meta file, dist-info folder or the like: the package's key */
    enum installer installer;
    const char *name;
    const char *version;
    const char *build;        /* conda's build string */
    const char *channel;      /* conda's, by name: "conda-forge" */
    const char *root;         /* the conda prefix, site-packages or toolkit that holds it */
    const char *environment;  /* the prefix of its conda or virtual environment */
    string_list requirements; /* conda's `depends`, or Requires-Dist less the extras */
    string_list constraints;  /* conda's `constrains` */
    const char *source_url;   /* where pip took it from when that was no index, less credentials */
    bool editable;
    const char *installed_over; /* the record of a conda package that it replaced or overwrote */
    const char *problem;        /* what is wrong with its metadata: a clause */

    /* The rest is known only in the `package_folders` of an environment. */
    const char *site;     /* where its modules are: `root`, or for conda the site-packages in it */
    const char *checkout; /* the real source folder of an editable install */
    /* What it puts in `site`: "torch", "six". In a folder that several packages share, the next
     * level as well: "nvidia", "nvidia/cudnn". */
    string_list modules;
    package_alias_list aliases;
    string_list optional_requirements; /* those of its extras, but for tests, docs and the like */
    const char *requires_python;
    const char *metadata_version;
    bool has_binaries;
    string_list tags;        /* of a wheel with binaries: "cp311-cp311-manylinux_2_28_x86_64" */
    string_list module_tags; /* that its compiled modules are named for: "311-x86_64-linux-gnu" */
    int64_t installed_unix;
    overlap_list overlaps;
    bool removed; /* a conda record whose Python package another installer took away */
    string_list versioned_binaries; /* from `site`: those named for a release of torch or CUDA */

    /* Looked for only where something went wrong. */
    string_list lost_files;     /* that it lists, and that are gone: the first few that matter */
    string_list lists_missed;   /* names that were missed, and that its files are or define */
    string_list spells_missed;  /* names that an import missed, and that its own source asks for */
    const char *numpy_1_binary; /* loaded beside a later NumPy, which it cannot use */

    /* Not stored. */
    const struct environment *seen_from; /* the first environment that has it */
};
typedef LIST(struct package) package_list;

/* A compiled module that an import missed, since its file is named for another Python or machine.
 */
struct misnamed_module {
    const char *name; /* as it was imported */
    const char *path;
    int process;
};
typedef LIST(struct misnamed_module) misnamed_module_list;

extern const struct enum_names installer_names;
extern const struct schema package_schema, misnamed_module_schema;
