/* What a run imported, and from where. */
#pragma once

#include "graph/graph.h"

/* A top-level package or module, even one that failed part way. */
struct import {
    const char *name;
    const char *location; /* its folder or file; real, as far as the trace tells */
    enum place place;
    int process; /* the first that imported it */
    const struct environment *environment;
    const struct package *package;     /* may be NULL */
    const struct framework *framework; /* may be NULL */
};
typedef LIST(struct import) import_list;

/* Each location once. */
import_list imports_of(const struct trace *trace);

/* The same, with each compiled module that was missed for its name; and for doctor, all that could
 * be imported. */
import_list imports_within_reach(const struct trace *trace);

/* The environment's own copy of what was imported from elsewhere. Its location is NULL for none. */
struct import import_hidden(const struct trace *trace, const struct import *import);

/* The records of the packages that the run imported or loaded a file of, as a set. */
struct map packages_in_use(const struct trace *trace);

/* "a.b" for a/b.py, a/b/__init__.py or a/b.abi3.so, as site-packages has them; else NULL. */
const char *module_of_file(const char *path);
