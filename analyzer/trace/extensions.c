#include "trace/extensions.h"

// clang-format off
DEFINE_SCHEMA(hidden_package,
    REQUIRED_FIELD(hidden_package, directory),
    FIELD(hidden_package, package),
    FIELD(hidden_package, has_binary));

DEFINE_SCHEMA(extension,
    REQUIRED_FIELD(extension, name),
    REQUIRED_FIELD(extension, location),
    REQUIRED_FIELD(extension, torch),
    FIELD(extension, process),
    FIELD(extension, package),
    ENUM_FIELD(extension, place, place_names),
    FIELD(extension, libraries),
    FIELD(extension, has_gpu_code),
    FIELD(extension, has_binary),
    FIELD(extension, binary_for_other_python),
    FIELD(extension, lost_files),
    POINTER_FIELD(extension, hidden, hidden_package_schema));

DEFINE_SCHEMA(torch_substitute,
    REQUIRED_FIELD(torch_substitute, path),
    REQUIRED_FIELD(torch_substitute, own_copy),
    REQUIRED_FIELD(torch_substitute, torch));

DEFINE_SCHEMA(build_tools,
    REQUIRED_FIELD(build_tools, torch),
    FIELD(build_tools, cuda_home),
    FIELD(build_tools, chosen_by),
    FIELD(build_tools, nvcc),
    FIELD(build_tools, nvcc_version),
    FIELD(build_tools, nvcc_run),
    FIELD(build_tools, nvcc_run_version),
    FIELD(build_tools, compiled),
    FIELD(build_tools, conda));

DEFINE_ENUM_NAMES(intent_kind,
    [INTENT_MENTIONS_GPU] = "mentions_gpu",
    [INTENT_PREFERS_GPU] = "prefers_gpu",
    [INTENT_DEMANDS_GPU] = "demands_gpu",
    [INTENT_BUILDS_CUDA] = "builds_cuda",
    [INTENT_ACCEPTS_CPU] = "accepts_cpu");

DEFINE_SCHEMA(intent,
    ENUM_FIELD(intent, kind, intent_kind_names),
    REQUIRED_FIELD(intent, framework),
    REQUIRED_FIELD(intent, phrase),
    FIELD(intent, file),
    FIELD(intent, line));
// clang-format on
