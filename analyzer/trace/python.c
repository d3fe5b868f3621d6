#include "trace/python.h"

// clang-format off
DEFINE_SCHEMA(python_module,
    REQUIRED_FIELD(python_module, name),
    FIELD(python_module, file),
    FIELD(python_module, package));

DEFINE_SCHEMA(python_frame,
    REQUIRED_FIELD(python_frame, file),
    REQUIRED_FIELD(python_frame, function),
    FIELD(python_frame, line));

DEFINE_SCHEMA(python_cause,
    REQUIRED_FIELD(python_cause, type),
    FIELD(python_cause, message),
    FIELD(python_cause, file),
    LIST_FIELD(python_cause, frames, python_frame_schema),
    FIELD(python_cause, hidden));

DEFINE_ENUM_NAMES(shown_by,
    [SHOWN_BY_PROGRAM] = "program",
    [SHOWN_BY_LOG] = "log",
    [SHOWN_BY_NOTEBOOK] = "notebook",
    [SHOWN_BY_TEST] = "test",
    [SHOWN_BY_WORKER] = "worker");

DEFINE_SCHEMA(python_exception,
    REQUIRED_FIELD(python_exception, type),
    FIELD(python_exception, message),
    FIELD(python_exception, file),
    LIST_FIELD(python_exception, causes, python_cause_schema),
    FIELD(python_exception, time_ns),
    LIST_FIELD(python_exception, frames, python_frame_schema),
    ENUM_FIELD(python_exception, shown_by, shown_by_names));

DEFINE_SCHEMA(python,
    FIELD(python, process),
    FIELD(python, executable),
    FIELD(python, version),
    FIELD(python, prefix),
    FIELD(python, environment),
    FIELD(python, search_path),
    LIST_FIELD(python, modules, python_module_schema),
    POINTER_FIELD(python, exception, python_exception_schema),
    LIST_FIELD(python, shown, python_exception_schema));

DEFINE_ENUM_NAMES(environment_kind,
    [ENVIRONMENT_SYSTEM] = "system",
    [ENVIRONMENT_CONDA] = "conda",
    [ENVIRONMENT_VENV] = "venv",
    [ENVIRONMENT_UV] = "uv");

DEFINE_SCHEMA(dependency,
    REQUIRED_FIELD(dependency, name),
    FIELD(dependency, group),
    FIELD(dependency, is_extra));

DEFINE_SCHEMA(project,
    REQUIRED_FIELD(project, tool),
    FIELD(project, program),
    REQUIRED_FIELD(project, manifest),
    LIST_FIELD(project, dependencies, dependency_schema));

DEFINE_SCHEMA(folder_link,
    REQUIRED_FIELD(folder_link, path),
    REQUIRED_FIELD(folder_link, real));

DEFINE_SCHEMA(environment,
    REQUIRED_FIELD(environment, prefix),
    ENUM_FIELD(environment, kind, environment_kind_names),
    FIELD(environment, name),
    FIELD(environment, python),
    FIELD(environment, python_version),
    FIELD(environment, used),
    FIELD(environment, activated_by),
    FIELD(environment, base),
    ENUM_FIELD(environment, installer, installer_names),
    FIELD(environment, has_pip),
    FIELD(environment, externally_managed),
    FIELD(environment, conda),
    FIELD(environment, uv),
    POINTER_FIELD(environment, project, project_schema),
    FIELD(environment, site_packages),
    FIELD(environment, user_site),
    FIELD(environment, python_path),
    FIELD(environment, package_folders),
    LIST_FIELD(environment, folder_links, folder_link_schema));

DEFINE_SCHEMA(framework,
    REQUIRED_FIELD(framework, name),
    REQUIRED_FIELD(framework, directory),
    FIELD(framework, environment),
    ENUM_FIELD(framework, place, place_names),
    FIELD(framework, imported),
    FIELD(framework, version),
    FIELD(framework, built_for_cuda),
    FIELD(framework, built_for_rocm),
    FIELD(framework, cpu_only),
    FIELD(framework, package));
// clang-format on
