/* Which package is which, in one environment. These read only the trace, and take NULL for any
 * pointer but the trace. A package's own environment is its `seen_from`, and all that an
 * environment has are its `packages`. See needs.h for what they require of each other. */
#pragma once

#include "trace/trace.h"

/* False when the trace has only some of its packages: then absence proves nothing. */
bool graph_is_whole(const struct environment *environment);

/* That of the Python in a process, or else the first that the run used; or NULL. */
const struct environment *graph_environment(const struct trace *trace, int process_id);

/* Where a real entry of sys.path stands to an environment, which is not NULL. */
enum place environment_place_of(const struct environment *environment, const char *folder);

/* Python names a file by way of sys.path, links and all. This resolves that part of it. */
const char *graph_real_path(const struct trace *trace, const char *path);

/* The copy that Python finds first, by any spelling of its name on PyPI or in conda. */
const struct package *graph_package(const struct environment *environment, const char *name);
/* Every record of that name, in the order of sys.path. */
package_list graph_copies(const struct environment *environment, const char *name);

/* The package whose files `import a.b.c` finds. NULL in a folder that several only share. */
const struct package *graph_module_owner(const struct environment *environment, const char *module);
/* The package that a file or folder belongs to, be it a Python source. */
const struct package *graph_path_owner(const struct trace *trace, const char *path);

/* Its name on PyPI, normalized: "torch" for conda's pytorch. */
const char *package_python_name(const struct package *package);
bool package_is_conda(const struct package *package);
bool package_is_wheel(const struct package *package);
/* A conda record, as opposed to a dist-info that says that conda installed it. */
bool package_is_conda_record(const struct package *package);
