/* All that a trace knows about one library. */
#pragma once

#include "output/output.h"

/* Whether there is anything to say: the run asked for a library of that name, or one could be. */
bool why_has_answer(const struct trace *trace, const char *name);

void why_print(const struct trace *trace, const char *name, const struct output *output);
