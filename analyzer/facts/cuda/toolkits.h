/* CUDA toolkits outside conda and Python environments. */
#pragma once

#include "trace/trace.h"

/* Adds those that CUDA_HOME, CUDA_PATH and PATH name, and those in the usual places. */
void toolkits_gather(struct trace *trace);

/* The toolkit that a file is in, added to the trace; or NULL. */
struct toolkit *toolkit_holding(struct trace *trace, const char *path);

/* What stands as the owner of a toolkit's files when no package manager has them. */
struct package *toolkit_package(struct trace *trace, const struct toolkit *toolkit);

/* The CUDA version of any folder that is laid out as a toolkit, a conda environment too; or NULL.
 * `source` may be NULL. */
const char *toolkit_version(struct trace *trace, const char *root, const char **source);

/* Where a toolkit or a conda environment keeps libraries: patterns for inventory_expand. */
#define LIBRARY_FOLDERS "lib64 lib targets/*/lib nvvm/lib64 extras/CUPTI/lib64 compat cuda-compat"
