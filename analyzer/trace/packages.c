#include "trace/packages.h"

// clang-format off
DEFINE_ENUM_NAMES(installer,
    [INSTALLER_CONDA] = "conda",
    [INSTALLER_PIP] = "pip",
    [INSTALLER_UV] = "uv",
    [INSTALLER_DPKG] = "dpkg",
    [INSTALLER_RPM] = "rpm",
    [INSTALLER_TOOLKIT] = "toolkit");

DEFINE_SCHEMA(package_alias,
    REQUIRED_FIELD(package_alias, name),
    FIELD(package_alias, version));

DEFINE_SCHEMA(overlap,
    REQUIRED_FIELD(overlap, package),
    REQUIRED_FIELD(overlap, module),
    FIELD(overlap, file_count),
    FIELD(overlap, example),
    FIELD(overlap, on_disk));

DEFINE_SCHEMA(package,
    REQUIRED_FIELD(package, record),
    ENUM_FIELD(package, installer, installer_names),
    REQUIRED_FIELD(package, name),
    FIELD(package, version),
    FIELD(package, build),
    FIELD(package, channel),
    FIELD(package, root),
    FIELD(package, environment),
    FIELD(package, requirements),
    FIELD(package, constraints),
    FIELD(package, source_url),
    FIELD(package, editable),
    FIELD(package, installed_over),
    FIELD(package, problem),
    FIELD(package, site),
    FIELD(package, checkout),
    FIELD(package, modules),
    LIST_FIELD(package, aliases, package_alias_schema),
    FIELD(package, optional_requirements),
    FIELD(package, requires_python),
    FIELD(package, metadata_version),
    FIELD(package, has_binaries),
    FIELD(package, tags),
    FIELD(package, module_tags),
    FIELD(package, installed_unix),
    LIST_FIELD(package, overlaps, overlap_schema),
    FIELD(package, removed),
    FIELD(package, versioned_binaries),
    FIELD(package, lost_files),
    FIELD(package, lists_missed),
    FIELD(package, spells_missed),
    FIELD(package, numpy_1_binary));

DEFINE_SCHEMA(misnamed_module,
    REQUIRED_FIELD(misnamed_module, name),
    REQUIRED_FIELD(misnamed_module, path),
    FIELD(misnamed_module, process));
// clang-format on
