/* A run reduced to what another run can be compared on. Pids and times are no part of it. */
#pragma once

#include "rules/finding.h"

/* The likelier a difference is to be the cause of trouble, the earlier its kind. */
enum aspect_kind {
    ASPECT_FINDING,
    ASPECT_FRAMEWORK,
    ASPECT_CUDA_LIBRARY,
    ASPECT_GPU,
    ASPECT_PYTHON,
    ASPECT_LIBRARY,
    ASPECT_GPU_CODE,
    ASPECT_ENDING,
    ASPECT_SETTING, /* may explain a difference, but is none by itself */
    ASPECT_FAILURE, /* says why a library is absent, and is no difference either */
};

struct value_set {
    string_list values;
    struct map seen;
};

struct aspect {
    enum aspect_kind kind;
    const char *key;
    const char *subject;  /* "cudart" */
    const char *exact;    /* its value, with real paths */
    const char *portable; /* the same without the prefix that the environment happens to be at */
    const char *shown;    /* "11.8.89 from conda cudatoolkit 11.8.0" */
    const char *detail;   /* tells apart two that show the same; may be NULL */
    const char *package;  /* the name of an ordinary library's owner, or NULL */
    struct value_set exact_set, portable_set; /* gathered here, then joined; a copy has none */
};
typedef LIST(struct aspect) aspect_list;

struct profile {
    aspect_list aspects;
    struct map by_key;
    int signs_of_failure; /* a bad exit status, an exception */
};

struct profile *profile_of(const struct trace *trace, const finding_list *findings);

/* A deep copy in the current pool. */
struct profile *profile_copy(const struct profile *profile);

/* The same for two profiles just when their exact values are. */
const char *profile_signature(const struct profile *profile);

/* The failed load of the library that `aspect` is about, or NULL. */
const struct aspect *profile_failure(const struct profile *profile, const struct aspect *aspect);
