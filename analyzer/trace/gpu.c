#include "trace/gpu.h"

// clang-format off
DEFINE_ENUM_NAMES(driver_kind,
    [DRIVER_REAL] = "real",
    [DRIVER_STUB] = "stub",
    [DRIVER_COMPAT] = "compat");

DEFINE_SCHEMA(driver,
    FIELD(driver, path),
    ENUM_FIELD(driver, kind, driver_kind_names),
    FIELD(driver, version),
    FIELD(driver, cuda_version),
    FIELD(driver, kernel_version),
    FIELD(driver, init_result));

DEFINE_SCHEMA(gpu,
    FIELD(gpu, name),
    FIELD(gpu, arch));

DEFINE_ENUM_NAMES(gpu_outcome,
    [OUTCOME_UNUSED] = "unused",
    [OUTCOME_SASS] = "sass",
    [OUTCOME_JIT] = "jit",
    [OUTCOME_JIT_CACHED] = "jit_cached",
    [OUTCOME_FAILED] = "failed");

DEFINE_SCHEMA(gpu_module,
    FIELD(gpu_module, process),
    FIELD(gpu_module, time_ns),
    FIELD(gpu_module, duration_ns),
    FIELD(gpu_module, owner),
    FIELD(gpu_module, images),
    FIELD(gpu_module, chosen),
    ENUM_FIELD(gpu_module, outcome, gpu_outcome_names),
    FIELD(gpu_module, observed),
    FIELD(gpu_module, result),
    FIELD(gpu_module, made_at_run_time));
// clang-format on
