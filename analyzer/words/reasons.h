/* Why a copy of a library won or lost, in the same words everywhere. */
#pragma once

#include "trace/trace.h"

/* "RPATH of libtorch_cuda.so", "ld.so.cache". */
const char *words_rule(enum found_by rule, const char *tag_owner);

/* The same for a load, with who chose a path, and "(inferred)" unless it was observed. */
const char *words_found_by(const struct trace *trace, const struct load *load);
/* The same as a clause: "found by LD_LIBRARY_PATH". */
const char *words_how_found(const struct trace *trace, const struct load *load);

/* The Python package whose code called dlopen for this load, or NULL. */
const char *words_python_caller(const struct trace *trace, const struct load *load);

/* Why `rival` did not load in place of what `winner` found: a clause. */
const char *words_loss(const struct trace *trace, const struct load *winner,
                       const struct rival *rival);

/* A rule, to follow "through": "LD_LIBRARY_PATH", "the RPATH of libtorch.so". */
const char *words_source(enum found_by rule, const char *tag_owner);
