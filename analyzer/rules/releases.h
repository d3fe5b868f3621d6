/* Which builds of torch were released, and what each needs. */
#pragma once

#include "rules/finding.h"

struct torch_build {
    const char *version; /* "2.5.1" */
    const char *cuda;    /* "12.4" */
    bool on_pypi;        /* what a plain `pip install torch==version` gives */
};

/* A CUDA build that the trace's driver and GPUs can run, as near to `version` as there is one.
 * Where the driver or the GPUs are unknown, they rule nothing out. Its version is NULL when no
 * release suits. */
struct torch_build releases_suitable_torch(const struct trace *trace, const char *version);
