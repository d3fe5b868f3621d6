#include "trace/diagnosis.h"

#include "base/text.h"

// clang-format off
DEFINE_ENUM_NAMES(damage,
    [DAMAGE_EMPTY] = "empty",
    [DAMAGE_TRUNCATED] = "truncated",
    [DAMAGE_NOT_ELF] = "not_elf",
    [DAMAGE_OTHER_MACHINE] = "other_machine",
    [DAMAGE_NOT_A_LIBRARY] = "not_a_library");

DEFINE_SCHEMA(damaged_file,
    REQUIRED_FIELD(damaged_file, path),
    FIELD(damaged_file, needed_by),
    ENUM_FIELD(damaged_file, damage, damage_names),
    FIELD(damaged_file, size),
    FIELD(damaged_file, expected_size),
    FIELD(damaged_file, machine));

DEFINE_SCHEMA(missing_library,
    REQUIRED_FIELD(missing_library, name),
    FIELD(missing_library, needed_by),
    FIELD(missing_library, copies),
    FIELD(missing_library, other_versions),
    POINTER_FIELD(missing_library, skipped, damaged_file_schema),
    FIELD(missing_library, blocked));

DEFINE_SCHEMA(provider,
    REQUIRED_FIELD(provider, path),
    REQUIRED_FIELD(provider, name),
    FIELD(provider, opened),
    FIELD(provider, requested_by),
    ENUM_FIELD(provider, found_by, found_by_names),
    FIELD(provider, tag_owner),
    FIELD(provider, loaded_earlier),
    FIELD(provider, better_copy));

DEFINE_SCHEMA(missing_symbol,
    REQUIRED_FIELD(missing_symbol, name),
    FIELD(missing_symbol, demangled),
    FIELD(missing_symbol, version),
    REQUIRED_FIELD(missing_symbol, needed_by),
    FIELD(missing_symbol, provider),
    FIELD(missing_symbol, nearest),
    FIELD(missing_symbol, other_string_abi),
    FIELD(missing_symbol, out_of_scope));

DEFINE_SCHEMA(missing_version,
    REQUIRED_FIELD(missing_version, name),
    REQUIRED_FIELD(missing_version, needed_by),
    REQUIRED_FIELD(missing_version, provider),
    FIELD(missing_version, newest));

DEFINE_ENUM_NAMES(failure_stage,
    [STAGE_DLOPEN] = "dlopen",
    [STAGE_STARTUP] = "startup",
    [STAGE_CALL] = "call");

DEFINE_SCHEMA(load_diagnosis,
    ENUM_FIELD(load_diagnosis, stage, failure_stage_names),
    FIELD(load_diagnosis, message),
    LIST_FIELD(load_diagnosis, missing_libraries, missing_library_schema),
    LIST_FIELD(load_diagnosis, damaged_files, damaged_file_schema),
    LIST_FIELD(load_diagnosis, missing_versions, missing_version_schema),
    LIST_FIELD(load_diagnosis, missing_symbols, missing_symbol_schema),
    FIELD(load_diagnosis, missing_symbol_count),
    LIST_FIELD(load_diagnosis, providers, provider_schema),
    LIST_FIELD(load_diagnosis, replays, replay_schema));
// clang-format on

struct provider *diagnosis_provider(const struct load_diagnosis *diagnosis, const char *path)
{
    list_each (provider, &diagnosis->providers)
        if (text_equal(provider->path, path))
            return provider;
    return NULL;
}
