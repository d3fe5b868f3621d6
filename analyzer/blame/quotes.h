/* Ties a failed load to the error that came of it. */
#pragma once

#include "blame/ending.h"

/* The error that quotes this failure or alludes to it; NULL when none does. */
const struct run_error *error_of_load(const struct trace *trace, const struct load *load);

/* Its file is in site-packages. */
bool load_is_of_package(const struct load *load);
/* A package's first library is the one it cannot do without. Later ones add codecs and the like. */
bool load_is_first_of_package(const struct process *process, const struct load *load);
