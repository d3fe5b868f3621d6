#include "trace/files.h"

// clang-format off
DEFINE_ENUM_NAMES(origin,
    [ORIGIN_OTHER] = "other",
    [ORIGIN_CONDA] = "conda",
    [ORIGIN_PIP] = "pip",
    [ORIGIN_SYSTEM] = "system",
    [ORIGIN_DRIVER] = "driver");

DEFINE_ENUM_NAMES(claim_state,
    [CLAIM_UNCHECKED] = "unchecked",
    [CLAIM_MATCHES] = "matches",
    [CLAIM_DIFFERS] = "differs");

DEFINE_ENUM_NAMES(place,
    [PLACE_ENVIRONMENT] = "environment",
    [PLACE_USER_SITE] = "user_site",
    [PLACE_PYTHONPATH] = "pythonpath",
    [PLACE_ACTIVE_ENVIRONMENT] = "active_environment",
    [PLACE_BASE_ENVIRONMENT] = "base_environment",
    [PLACE_TOOLKIT] = "toolkit",
    [PLACE_LD_LIBRARY_PATH] = "ld_library_path",
    [PLACE_LD_SO_CACHE] = "ld_so_cache",
    [PLACE_DEFAULT_PATH] = "default_path");

DEFINE_ENUM_NAMES(file_state,
    [FILE_PRESENT] = "present",
    [FILE_DELETED] = "deleted",
    [FILE_REPLACED] = "replaced",
    [FILE_UNREADABLE] = "unreadable");

DEFINE_SCHEMA(claim,
    REQUIRED_FIELD(claim, package),
    ENUM_FIELD(claim, state, claim_state_names),
    FIELD(claim, size),
    FIELD(claim, is_link));

DEFINE_SCHEMA(rival,
    REQUIRED_FIELD(rival, path),
    FIELD(rival, found_as),
    ENUM_FIELD(rival, place, place_names),
    ENUM_FIELD(rival, loss, rival_loss_names),
    ENUM_FIELD(rival, rule, found_by_names),
    FIELD(rival, tag_owner));

DEFINE_SCHEMA(file,
    REQUIRED_FIELD(file, path),
    ENUM_FIELD(file, state, file_state_names),
    FIELD(file, size),
    FIELD(file, damage),
    FIELD(file, soname),
    FIELD(file, needed),
    FIELD(file, rpath),
    FIELD(file, runpath),
    FIELD(file, component),
    FIELD(file, version),
    FIELD(file, version_source),
    FIELD(file, static_cudart),
    FIELD(file, static_cudart_version),
    ENUM_FIELD(file, origin, origin_names),
    FIELD(file, package),
    FIELD(file, owner_problem),
    LIST_FIELD(file, claims, claim_schema),
    FIELD(file, environment),
    FIELD(file, toolkit),
    LIST_FIELD(file, rivals, rival_schema));

DEFINE_SCHEMA(toolkit,
    REQUIRED_FIELD(toolkit, root),
    FIELD(toolkit, version),
    FIELD(toolkit, version_source),
    FIELD(toolkit, cudnn_version),
    FIELD(toolkit, nvcc),
    FIELD(toolkit, named_by));
// clang-format on

bool file_is_altered(const struct file *file)
{
    list_each (claim, &file->claims)
        if (claim->state != CLAIM_DIFFERS)
            return false;
    return file->claims.count > 0;
}
