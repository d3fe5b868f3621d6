#include "trace/search.h"

// clang-format off
DEFINE_ENUM_NAMES(found_by,
    [FOUND_BY_RPATH] = "rpath",
    [FOUND_BY_LD_LIBRARY_PATH] = "ld_library_path",
    [FOUND_BY_RUNPATH] = "runpath",
    [FOUND_BY_LD_SO_CACHE] = "ld_so_cache",
    [FOUND_BY_DEFAULT_PATH] = "default_path",
    [FOUND_BY_PATH] = "path",
    [FOUND_BY_LD_PRELOAD] = "ld_preload");

DEFINE_SCHEMA(search_step,
    REQUIRED_FIELD(search_step, path),
    ENUM_FIELD(search_step, rule, found_by_names),
    FIELD(search_step, tag_owner));

DEFINE_ENUM_NAMES(rival_loss,
    [LOST_SEARCHED_LATER] = "searched_later",
    [LOST_NOT_SEARCHED] = "not_searched",
    [LOST_OTHER_SONAME] = "other_soname",
    [LOST_TO_PATH] = "winner_by_path",
    [LOST_TO_PRELOAD] = "winner_preloaded",
    [LOST_TO_EARLIER] = "winner_loaded_earlier",
    [LOST_OTHER_MACHINE] = "other_machine",
    [LOST_ALSO_LOADED] = "also_loaded");

DEFINE_ENUM_NAMES(path_change,
    [CHANGE_DROP_LIBRARY_PATH] = "drop_library_path",
    [CHANGE_DROP_PRELOAD] = "drop_preload",
    [CHANGE_ADD_LIBRARY_PATH] = "add_library_path",
    [CHANGE_ADD_PRELOAD] = "add_preload");

DEFINE_SCHEMA(replay,
    ENUM_FIELD(replay, change, path_change_names),
    FIELD(replay, entries),
    FIELD(replay, value),
    FIELD(replay, name),
    FIELD(replay, before),
    FIELD(replay, path),
    FIELD(replay, resolves),
    FIELD(replay, set_in),
    FIELD(replay, set_at_line));
// clang-format on

const char *replay_variable(const struct replay *replay)
{
    bool is_preload = replay->change == CHANGE_DROP_PRELOAD || replay->change == CHANGE_ADD_PRELOAD;
    return is_preload ? "LD_PRELOAD" : "LD_LIBRARY_PATH";
}

bool replay_drops(const struct replay *replay)
{
    return replay->change == CHANGE_DROP_PRELOAD || replay->change == CHANGE_DROP_LIBRARY_PATH;
}
