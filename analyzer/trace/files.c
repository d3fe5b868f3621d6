#include "trace/files.h"

// clang-format off
DEFINE_ENUM_NAMES(origin,
    [ORIGIN_OTHER] = "other",
    [ORIGIN_CONDA] = "conda",
    [ORIGIN_PIP] = "pip",
    [ORIGIN_SYSTEM] = "system",
    [ORIGIN_DRIVER] = "driver");

DEFINE_ENUM_NAMES(installer,
    [INSTALLER_CONDA] = "conda",
    [INSTALLER_PIP] = "pip",
    [INSTALLER_UV] = "uv",
    [INSTALLER_DPKG] = "dpkg",
    [INSTALLER_RPM] = "rpm",
    [INSTALLER_TOOLKIT] = "toolkit");

DEFINE_SCHEMA(package,
    REQUIRED_FIELD(package, record),
    ENUM_FIELD(package, installer, installer_names),
    REQUIRED_FIELD(package, name),
    FIELD(package, version),
    FIELD(package, build),
    FIELD(package, root),
    FIELD(package, requirements));

DEFINE_SCHEMA(rival,
    REQUIRED_FIELD(rival, path),
    ENUM_FIELD(rival, loss, rival_loss_names),
    ENUM_FIELD(rival, rule, found_by_names),
    FIELD(rival, tag_owner));

DEFINE_SCHEMA(file,
    REQUIRED_FIELD(file, path),
    FIELD(file, soname),
    FIELD(file, needed),
    FIELD(file, rpath),
    FIELD(file, runpath),
    FIELD(file, component),
    FIELD(file, version),
    FIELD(file, version_source),
    ENUM_FIELD(file, origin, origin_names),
    FIELD(file, package),
    LIST_FIELD(file, rivals, rival_schema));

DEFINE_SCHEMA(toolkit,
    REQUIRED_FIELD(toolkit, root),
    FIELD(toolkit, version));
// clang-format on
