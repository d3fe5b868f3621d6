/* What gathering has read from the disk so far, so that nothing is read twice. */
#pragma once

#include "trace/trace.h"

struct inventory {
    struct map folders;      /* path to its names */
    struct map real_folders; /* by path */
    struct map prefix_sites; /* by prefix */
    struct map prefixes;     /* folder to the environment that it is in */
    struct map conda_prefixes;
    struct map described;     /* real paths */
    struct map aliases;       /* real path to the path that it was opened by */
    struct map owners;        /* by path */
    struct map conda_indexes; /* by prefix */
    struct map sites;         /* by folder */
    struct map file_lists;    /* by package record */
    struct map reaches;       /* by the settings that make them */
    struct map toolkit_roots; /* folders that were examined */
    struct map environments;  /* by process id */
    struct map rpm_answers;   /* by path */
    struct dpkg_index *dpkg;
};

struct inventory *inventory_of(struct trace *trace);

/* As disk_list. */
const string_list *inventory_list(struct trace *trace, const char *folder);

/* As disk_real_path. */
const char *inventory_real_path(struct trace *trace, const char *path);

/* The paths under `root` that exist and match any of the space-separated patterns. */
string_list inventory_expand(struct trace *trace, const char *root, const char *patterns);

/* The nearest conda or virtual environment that is, or holds, a folder; or NULL. */
const char *inventory_prefix_of(struct trace *trace, const char *folder);
bool prefix_is_conda(const char *prefix);
/* The same, for what inventory_prefix_of gave. */
bool inventory_is_conda(struct trace *trace, const char *prefix);

/* The real site-packages folders under a prefix. */
string_list inventory_sites_in(struct trace *trace, const char *prefix);
bool folder_is_site(const char *folder);

/* The folder above, or NULL at the top: for walking up from a file. */
const char *folder_above(const char *path);

/* Zero when there is no such file. */
struct file_identity identity_of(const char *path);
