/* What installed packages declare about the package that holds a library. */
#pragma once

#include "graph/needs.h"

/* A dependency that would hold the library `name`, of the package that has `needer` or else of a
 * framework beside it; or NULL. */
const struct need *need_for_library(const struct trace *trace, const char *needer,
                                    const char *name);

/* A dependency on `package`, by another that the run used, that asks for a later version. */
const struct need *need_above(const struct trace *trace, const struct package *package);

/* "pip's torch 2.5.1 requires nvidia-nccl-cu12==2.21.5, but 2.20.5 is installed." */
const char *need_in_words(const struct need *need);
