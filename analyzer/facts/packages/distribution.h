/* One installed Python distribution: a dist-info or egg-info, as the packaging specifications
 * "Recording installed projects" and "Core metadata" describe it. */
#pragma once

#include "trace/trace.h"

struct distribution {
    const char *path;
    const char *site;                     /* the folder that holds it */
    const char *name;                     /* normalized, from its path */
    const char *problem;                  /* why its list of files is of no use */
    const struct listing_text *file_list; /* NULL when it has none, or before its site is listed */
    const char *installer;                /* kept from the first time of asking; empty for none */
    struct optional is_repackaged;        /* kept from the first time of asking */
};
typedef LIST(struct distribution) distribution_list;

/* NULL unless `entry` names a distribution. Reads nothing. */
struct distribution *distribution_from_entry(const char *site, const char *entry);

/* True when it came inside a conda or system package, whose own record is the one to trust: the
 * files were patched after RECORD was written. */
bool distribution_is_repackaged(struct trace *trace, struct distribution *distribution);

/* The real path of the source folder of an editable install, or NULL. */
const char *distribution_checkout(const struct distribution *distribution);

/* As top_level.txt has them, where there is one. */
string_list distribution_modules(const struct distribution *distribution);

struct package *distribution_package(struct trace *trace, struct distribution *distribution);

/* Adds when it was installed and, if it has binaries, the tags of its wheel. */
void distribution_describe_build(const struct distribution *distribution, struct package *package);
