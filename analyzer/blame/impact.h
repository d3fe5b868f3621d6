/* Whether a failed load mattered. Healthy programs fail loads all the time: they probe for
 * optional libraries, try several names, and retry. Exit status alone settles nothing. */
#pragma once

#include "trace/trace.h"

enum impact {
    IMPACT_NONE,     /* an optional probe, or it worked on another try */
    IMPACT_UNCLEAR,  /* the program went on without it, and nothing shows that it was wanted */
    IMPACT_DEGRADED, /* the run went on without a CUDA library that it wanted, or a whole process */
    IMPACT_FATAL,    /* it is what the run died of */
};

/* For a load that has a diagnosis. */
enum impact load_impact(const struct trace *trace, const struct load *load);

/* What the user saw of a fatal one, where the loader spoke; else NULL. */
const char *load_symptom(const struct trace *trace, const struct load *load);

/* The failed loads of the request that `load` leads: itself and its dependencies. */
load_list load_failures_of(const struct trace *trace, const struct load *load);

/* Code outside CUDA asks for a library that a GPU cannot be used without, and gets no version. */
bool load_seeks_cuda(const struct trace *trace, const struct load *load);
bool library_is_of_driver(const char *name);
