/* The shared libraries and compiled modules that each package of an environment holds. */
#pragma once

#include "trace/trace.h"

struct holding {
    const struct package *package; /* NULL for a framework that no installer recorded */
    const char *framework;         /* the one that it is a part of, or NULL */
    bool only_serves;              /* a wheel of NVIDIA's libraries, which nothing imports */
    string_list binaries;          /* those that exist, links unresolved */
    string_list linked; /* real paths of what loads with those, once they are rehearsed */
};
typedef LIST(struct holding) holding_list;

/* Without the packages that another copy hides, and the modules for another Python. */
holding_list holdings_of(struct trace *trace, const struct environment *environment,
                         const framework_list *frameworks);

/* NULL when the package has no binaries, or is NULL. */
const struct holding *holding_of(const holding_list *holdings, const struct package *package);
