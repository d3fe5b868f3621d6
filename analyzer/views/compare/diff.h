/* What differs between two runs, the likely cause first. */
#pragma once

#include "output/output.h"

/* Returns whether they differ. */
bool diff_print(const struct trace *first, const struct trace *second, const struct output *output);
