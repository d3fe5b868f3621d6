/* Whether a failed load mattered. Healthy programs fail loads all the time: they probe for
 * optional libraries, try several names, and retry. Exit status alone settles nothing. */
#pragma once

#include "blame/ending.h"

enum impact {
    IMPACT_NONE,     /* an optional probe, or it worked on another try */
    IMPACT_UNCLEAR,  /* the program went on without it, and nothing shows that it was wanted */
    IMPACT_DEGRADED, /* the run went on without a CUDA library that it wanted, or a whole process */
    IMPACT_FATAL,    /* it is what the run died of */
};

/* These three are for a load that has a diagnosis. */
enum impact load_impact(const struct trace *trace, const struct load *load);
/* What the user saw of a fatal one, where the loader spoke; else NULL. */
const char *load_symptom(const struct trace *trace, const struct load *load);
/* The error that quotes this failure or alludes to it; NULL when none does. */
const struct run_error *error_of_load(const struct trace *trace, const struct load *load);

/* A package's first library is the one it cannot do without. Later ones add codecs and the like. */
bool load_is_first_of_package(const struct process *process, const struct load *load);
/* Code outside CUDA asks for a library that a GPU cannot be used without, and gets no version. */
bool load_seeks_cuda(const struct trace *trace, const struct load *load);
