/* The files that a run loaded or could have loaded, and who installed them. */
#pragma once

#include "trace/search.h"

enum origin {
    ORIGIN_OTHER,
    ORIGIN_CONDA,
    ORIGIN_PIP,
    ORIGIN_SYSTEM,
    ORIGIN_DRIVER,
};

enum installer {
    INSTALLER_UNKNOWN,
    INSTALLER_CONDA,
    INSTALLER_PIP,
    INSTALLER_UV,
    INSTALLER_DPKG,
    INSTALLER_RPM,
    INSTALLER_TOOLKIT,
};

struct package {
    const char *record; /* its conda-meta file, dist-info folder or the like: the package's key */
    enum installer installer;
    const char *name;
    const char *version;
    const char *build;
    const char *root;         /* the conda prefix, site-packages or toolkit that holds it */
    string_list requirements; /* as declared */
};
typedef LIST(struct package) package_list;

/* Another copy on disk of a library that loaded. */
struct rival {
    const char *path; /* real; the trace has its file */
    enum rival_loss loss;
    enum found_by rule;    /* by which a search would come to it, if any would */
    const char *tag_owner; /* whose RPATH or RUNPATH that is */
};
typedef LIST(struct rival) rival_list;

struct file {
    const char *path; /* real: the file's key */
    const char *soname;
    string_list needed;
    const char *rpath;
    const char *runpath;
    const char *component; /* NULL unless it is part of CUDA */
    const char *version;
    const char *version_source;
    enum origin origin;
    const char *package; /* the owner's record */
    rival_list rivals;
};
typedef LIST(struct file) file_list;

/* A CUDA toolkit on the machine, used or not. */
struct toolkit {
    const char *root;
    const char *version;
};
typedef LIST(struct toolkit) toolkit_list;

extern const struct enum_names origin_names, installer_names;
extern const struct schema package_schema, file_schema, toolkit_schema;
