/* What doctor tried, and what it could not. */
#pragma once

#include "output/output.h"

/* False when the environment has nothing compiled. */
bool coverage_is_any(const struct trace *trace);

/* Sentences. */
string_list coverage_tried(const struct trace *trace);
string_list coverage_left_out(const struct trace *trace);
