#pragma once

#include "trace/trace.h"

/* The driver's cache of compiled PTX; NULL when the run used no JIT. */
struct jit_cache *jit_cache_read(const struct trace *trace);
