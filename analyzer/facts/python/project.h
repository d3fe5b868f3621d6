#pragma once

#include "trace/trace.h"

/* The locked project whose next sync decides what the environment holds; or NULL. */
struct project *project_of(struct trace *trace, const struct environment *environment);
