/* What is particular to each framework. One row teaches a new one; a field may be left out. Lists
 * of patterns are as text_matches_any takes them. */
#pragma once

#include <stdbool.h>

enum intent_kind {
    INTENT_MENTIONS_GPU, /* on a path that may not have run */
    INTENT_PREFERS_GPU,  /* it asks whether there is one, or names a fallback */
    INTENT_DEMANDS_GPU,  /* on a path with no condition, and it never asks */
    INTENT_BUILDS_CUDA,
    INTENT_ACCEPTS_CPU, /* it takes the CPU where there is no GPU */
};

/* A phrase in a program's source, with every quote read as a single one and spaces ignored. */
struct intent_phrase {
    enum intent_kind kind;
    const char *text;
};

struct framework_kind {
    const char *name;      /* as it is imported */
    const char *packages;  /* patterns of the normalized names of those that it comes in */
    const char *libraries; /* patterns of the stems of its core libraries */
    bool leads;            /* a report names it before the others */
    bool needs_gpu;        /* it has nothing to fall back on */

    /* Patterns of the component families that it needs on a GPU, and opens without linking them. */
    const char *opens;
    /* Patterns of the stems of the libraries that hold its main kernels. By default, all do. */
    const char *kernels;

    const char *cuda_wheel;   /* the requirement on PyPI that brings its CUDA build */
    const char *rival_wheels; /* those that share its folder, and so must go first */
    const char *why_cpu_only; /* how people come by a CPU build, as a sentence */
    const char *cpu_variable; /* the variable that keeps it off the GPU when set to "cpu" */
    const char *loading_hint; /* how to make it find NVIDIA's wheels */

    /* What it says when asked for a GPU that it was not built for; ended by NULL. */
    const char *const *refusals;
    const struct intent_phrase *phrases; /* ended by a zeroed one */
};
/* Ended by a zeroed row. */
extern const struct framework_kind framework_kinds[];

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter is a declared name
#define framework_kind_each(kind) \
    for (const struct framework_kind *kind = framework_kinds; kind->name; kind++)
// NOLINTEND(bugprone-macro-parentheses)

/* NULL for a name, or a package, that is no framework's. */
const struct framework_kind *framework_kind_named(const char *name);
const struct framework_kind *framework_kind_of_package(const char *package_name);

/* Whether `message` holds one of the framework's refusals. False for NULL. */
bool framework_kind_refuses(const struct framework_kind *kind, const char *message);
