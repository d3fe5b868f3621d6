/* knowledge/torch_releases.h, asked about the machine of a trace. */
#pragma once

#include "knowledge/torch_releases.h"
#include "trace/trace.h"

/* A CUDA build that the trace's driver, GPUs, Python and glibc can run, as near to `version` as
 * there is one. What is unknown rules nothing out. Its version is NULL when no release suits. */
struct torch_build releases_suitable_torch(const struct trace *trace, const char *version);

/* The same, among the builds of that very version. */
struct torch_build releases_suitable_build_of(const struct trace *trace, const char *version);

/* The CUDA version of PyPI's wheel of that torch on the trace's machine; NULL for a CPU wheel. */
const char *releases_pypi_cuda(const struct trace *trace, const char *version);

/* The highest CUDA major that the machine's driver supports; 0 when that is unknown. */
long releases_driver_cuda_major(const struct trace *trace);
