/* Imports every package of an environment in the model of the loader. What would fail goes into
 * the trace as a process that never ran, so that the rules judge it as they judge a run. */
#pragma once

#include "facts/examine/holdings.h"

void rehearse(struct trace *trace, const struct environment *environment,
              const holding_list *holdings);
