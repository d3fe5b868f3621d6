/* Libraries that are released together, and work only with their own release. */
#pragma once

#include "rules/rule.h"

/* The load is of such a library, and its process holds a relative of another version. */
bool family_is_mixed(const struct trace *trace, const struct load *load);
