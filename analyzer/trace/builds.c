#include "trace/builds.h"

// clang-format off
DEFINE_SCHEMA(host_compiler,
    REQUIRED_FIELD(host_compiler, path),
    REQUIRED_FIELD(host_compiler, family),
    FIELD(host_compiler, major));

DEFINE_SCHEMA(failed_compile,
    FIELD(failed_compile, process),
    REQUIRED_FIELD(failed_compile, source),
    FIELD(failed_compile, retried),
    STRUCT_FIELD(failed_compile, host, host_compiler_schema),
    FIELD(failed_compile, includes_torch),
    FIELD(failed_compile, python_headers),
    FIELD(failed_compile, nvcc),
    FIELD(failed_compile, nvcc_version),
    FIELD(failed_compile, architectures),
    FIELD(failed_compile, known_architectures),
    FIELD(failed_compile, stage),
    FIELD(failed_compile, newest_host),
    FIELD(failed_compile, host_check_waived));

DEFINE_SCHEMA(absent_tool,
    REQUIRED_FIELD(absent_tool, name),
    FIELD(absent_tool, wanted),
    FIELD(absent_tool, elsewhere),
    FIELD(absent_tool, called_for));

DEFINE_SCHEMA(build,
    LIST_FIELD(build, failures, failed_compile_schema),
    LIST_FIELD(build, absent_tools, absent_tool_schema),
    LIST_FIELD(build, compilers, host_compiler_schema),
    FIELD(build, conda));
// clang-format on
