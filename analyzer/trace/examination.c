#include "trace/examination.h"

// clang-format off
DEFINE_SCHEMA(machine,
    FIELD(machine, gpu),
    FIELD(machine, arch),
    FIELD(machine, host),
    FIELD(machine, driver),
    FIELD(machine, driver_cuda),
    FIELD(machine, driver_assumed));

DEFINE_SCHEMA(fatbin_group,
    FIELD(fatbin_group, images),
    FIELD(fatbin_group, count),
    FIELD(fatbin_group, is_link_input));

DEFINE_SCHEMA(gpu_binary,
    REQUIRED_FIELD(gpu_binary, path),
    FIELD(gpu_binary, host),
    FIELD(gpu_binary, cuda_major),
    LIST_FIELD(gpu_binary, fatbins, fatbin_group_schema),
    FIELD(gpu_binary, package),
    FIELD(gpu_binary, framework));

DEFINE_SCHEMA(loose_end,
    REQUIRED_FIELD(loose_end, path),
    FIELD(loose_end, package),
    REQUIRED_FIELD(loose_end, lacks));

DEFINE_SCHEMA(examination,
    REQUIRED_FIELD(examination, environment),
    FIELD(examination, binary_count),
    FIELD(examination, python_problem),
    LIST_FIELD(examination, loose_ends, loose_end_schema),
    LIST_FIELD(examination, gpu_binaries, gpu_binary_schema));
// clang-format on
