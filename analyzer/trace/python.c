#include "trace/python.h"

// clang-format off
DEFINE_SCHEMA(python_module,
    REQUIRED_FIELD(python_module, name),
    FIELD(python_module, file));

DEFINE_SCHEMA(python_exception,
    REQUIRED_FIELD(python_exception, type),
    FIELD(python_exception, message),
    FIELD(python_exception, time_ns));

DEFINE_SCHEMA(python,
    FIELD(python, process),
    FIELD(python, executable),
    FIELD(python, version),
    FIELD(python, prefix),
    FIELD(python, search_path),
    LIST_FIELD(python, modules, python_module_schema),
    POINTER_FIELD(python, exception, python_exception_schema));

DEFINE_SCHEMA(framework,
    REQUIRED_FIELD(framework, name),
    REQUIRED_FIELD(framework, directory),
    FIELD(framework, imported),
    FIELD(framework, version),
    FIELD(framework, built_for_cuda),
    FIELD(framework, cpu_only),
    FIELD(framework, package));
// clang-format on
