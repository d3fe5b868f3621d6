/* The driver, the GPUs, and the code that was loaded for them. */
#pragma once

#include "trace/schema.h"

enum driver_kind {
    DRIVER_UNKNOWN,
    DRIVER_REAL,
    DRIVER_STUB,
    DRIVER_COMPAT,
};

struct driver {
    const char *path;
    enum driver_kind kind;
    const char *version;
    const char *cuda_version; /* the highest CUDA that it supports */
    const char *kernel_version;
    struct optional init_result;
};

struct gpu {
    const char *name;
    const char *arch; /* "sm_90" */
};
typedef LIST(struct gpu) gpu_list;

enum gpu_outcome {
    OUTCOME_UNUSED,
    OUTCOME_SASS,
    OUTCOME_JIT,
    OUTCOME_JIT_CACHED,
    OUTCOME_FAILED,
};

struct gpu_module {
    int process;
    int64_t time_ns;
    int64_t duration_ns;
    const char *owner;  /* the file that holds it, or that made it */
    string_list images; /* "sm_80", "compute_80" */
    const char *chosen;
    enum gpu_outcome outcome;
    bool observed;
    struct optional result;
    bool made_at_run_time;
};
typedef LIST(struct gpu_module) gpu_module_list;

extern const struct enum_names driver_kind_names, gpu_outcome_names;
extern const struct schema driver_schema, gpu_schema, gpu_module_schema;
