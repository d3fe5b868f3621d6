#include "trace/loads.h"

const char *load_asker(const struct load *load)
{
    return load->python_caller ?: load->requested_by;
}

// clang-format off
DEFINE_ENUM_NAMES(load_kind,
    [LOAD_NEEDED] = "needed",
    [LOAD_DLOPEN] = "dlopen",
    [LOAD_PRELOADED] = "preloaded",
    [LOAD_INTERPRETER] = "interpreter");

DEFINE_SCHEMA(file_identity,
    FIELD(file_identity, device),
    FIELD(file_identity, inode),
    FIELD(file_identity, size),
    FIELD(file_identity, modified_ns));

DEFINE_SCHEMA(capture,
    REQUIRED_FIELD(capture, captor),
    FIELD(capture, opened_by),
    FIELD(capture, is_cxx_runtime),
    FIELD(capture, symbol_count),
    FIELD(capture, symbols));

DEFINE_SCHEMA(load,
    FIELD(load, process),
    FIELD(load, time_ns),
    ENUM_FIELD(load, kind, load_kind_names),
    REQUIRED_FIELD(load, name),
    FIELD(load, requested_by),
    FIELD(load, python_caller),
    FIELD(load, python_function),
    FIELD(load, opened),
    FIELD(load, path),
    STRUCT_FIELD(load, identity, file_identity_schema),
    FIELD(load, failed),
    FIELD(load, error),
    FIELD(load, failure_inferred),
    FIELD(load, unfinished),
    FIELD(load, initializing),
    FIELD(load, unloaded),
    FIELD(load, unloaded_ns),
    FIELD(load, global_ns),
    SHARED_LIST_FIELD(load, trail, search_step_schema),
    FIELD(load, trail_observed),
    ENUM_FIELD(load, found_by, found_by_names),
    FIELD(load, found_by_observed),
    FIELD(load, tag_owner),
    FIELD(load, requester_inferred),
    POINTER_FIELD(load, diagnosis, load_diagnosis_schema),
    FIELD(load, recovered),
    POINTER_FIELD(load, own_copy, replay_schema),
    POINTER_FIELD(load, capture, capture_schema));

DEFINE_SCHEMA(idle_library,
    FIELD(idle_library, process),
    REQUIRED_FIELD(idle_library, path),
    FIELD(idle_library, is_called_for));
// clang-format on
