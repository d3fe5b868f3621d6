/* The GPU code of an environment's frameworks, of the libraries under them, and of extensions. */
#pragma once

#include "facts/examine/holdings.h"

/* Fills in the examination's `gpu_binaries`. The holdings must have been rehearsed. */
void gpu_binaries_gather(struct trace *trace, const struct environment *environment,
                         const framework_list *frameworks, const holding_list *holdings);
