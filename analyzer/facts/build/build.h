/* Why a build may have failed. */
#pragma once

#include "trace/trace.h"

void build_gather(struct trace *trace);

/* The version of the toolkit that an nvcc is part of; or NULL. */
const char *nvcc_version(struct trace *trace, const char *nvcc);
/* conda, mamba or micromamba, as that process would find it; or NULL. */
const char *build_find_conda(const struct trace *trace, int process);

/* Asks it for its version, once for each of `asked`. */
struct host_compiler *host_compiler_at(struct map *asked, const char *path);
failed_compile_list compiles_find_failed(struct trace *trace, struct map *asked);
