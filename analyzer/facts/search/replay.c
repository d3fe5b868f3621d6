#include "facts/search/replay.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/copies.h"
#include "facts/describe.h"
#include "facts/search/reach.h"
#include "facts/search/startup_files.h"
#include "knowledge/components.h"

enum {
    MOST_ROUNDS = 16
};

static bool changes_preload(const struct replay *replay)
{
    return replay->change == CHANGE_DROP_PRELOAD || replay->change == CHANGE_ADD_PRELOAD;
}

static const char *changed_value(const struct replay *replay, const char *value)
{
    string_list entries = changes_preload(replay)
                              ? link_preload_entries(value)
                              : text_split(text_is_empty(value) ? NULL : value, ":;");
    string_list changed = {0};
    if (!replay_drops(replay))
        list_each (entry, &replay->entries)
            list_push(&changed, entry);
    list_each (entry, &entries)
        if (!replay_drops(replay) || !strings_contain(&replay->entries, entry))
            list_push(&changed, entry);
    const char *joined = text_join(&changed, ":");
    return *joined ? joined : NULL;
}

static struct replay *new_replay(enum path_change change, struct replay_goal goal)
{
    struct replay *replay = NEW(struct replay);
    replay->change = change;
    replay->name = goal.name;
    replay->before = goal.before ? goal.before->path : NULL;
    return replay;
}

/* Fills in what comes of the replay's entries. */
static struct trial try_replay(const struct trial_subject *subject, struct replay_goal goal,
                               struct replay *replay)
{
    struct image_settings settings = subject->history->settings;
    const char **variable = changes_preload(replay) ? &settings.preload : &settings.library_path;
    replay->value = *variable = changed_value(replay, *variable);
    struct trial trial = trial_run(subject, settings);
    const struct object *winner = image_find(trial.image, goal.name);
    const struct binary *copy = winner ? winner->binary : NULL;
    replay->path = copy ? copy->path : NULL;
    bool is_wanted = !goal.wanted || copy == image_binary(trial.image, goal.wanted);
    replay->resolves = trial.resolves && (copy ? copy != goal.before && is_wanted
                                               : is_wanted || subject->dispensable);
    replay->resolves &= changes_preload(replay) || !subject->history->has_path_option;
    return trial;
}

static struct replay *finish(const struct trial_subject *subject, struct replay *replay)
{
    if (!replay->resolves)
        return NULL;
    struct trace *trace = subject->history->model->trace;
    if (replay->path)
        describe_file(trace, replay->path);
    if (replay_drops(replay))
        startup_files_locate(trace, subject->history->process, replay);
    return replay;
}

/* True when that adds an entry. */
static bool add_entries_holding(struct replay *replay, const struct image *image,
                                const struct binary *copy)
{
    size_t before = replay->entries.count;
    candidate_list copies = search_every_copy(image, image->program, replay->name);
    list_each (candidate, &copies)
        if (candidate->binary == copy && candidate->place->rule == FOUND_BY_LD_LIBRARY_PATH)
            strings_push_unique(&replay->entries, candidate->place->entry);
    return replay->entries.count > before;
}

static struct replay *replay_dropping_preload(const struct trial_subject *subject,
                                              struct replay_goal goal, const struct image *image)
{
    struct replay *replay = new_replay(CHANGE_DROP_PRELOAD, goal);
    string_list entries = link_preload_entries(image->settings.preload);
    list_each (entry, &entries) {
        const struct candidate *found = search_library(image, image->program, entry).found;
        if (found && found->binary == goal.before)
            strings_push_unique(&replay->entries, entry);
    }
    if (replay->entries.count)
        try_replay(subject, goal, replay);
    return finish(subject, replay);
}

struct replay *replay_dropping(const struct trial_subject *subject, struct replay_goal goal)
{
    struct image *image = image_create(subject->history->model, subject->history->settings);
    struct replay *replay = replay_dropping_preload(subject, goal, image);
    if (replay)
        return replay;
    replay = new_replay(CHANGE_DROP_LIBRARY_PATH, goal);
    const struct binary *unwanted = goal.before;
    for (int round = 0; round < MOST_ROUNDS && add_entries_holding(replay, image, unwanted);
         round++) {
        try_replay(subject, goal, replay);
        if (replay->resolves || !replay->path)
            break;
        unwanted = image_binary(image, replay->path);
    }
    return finish(subject, replay);
}

/* True when that adds an entry. The loader splits its list at these characters, with no escape. */
static bool add_folder_of(struct replay *replay, const char *copy)
{
    const char *folder = path_parent(copy);
    if (!folder || strpbrk(folder, ":;") || strings_contain(&replay->entries, folder))
        return false;
    list_push(&replay->entries, folder);
    return true;
}

static const char *copy_in_environment(const struct history *history, const char *name)
{
    rival_list copies = copies_named(history->model->trace, history->process->id, name);
    list_each (copy, &copies)
        if (copy->place == PLACE_ENVIRONMENT)
            return copy->found_as;
    return NULL;
}

/* The system may answer for some of the CUDA libraries, and mix its release with the wheels'. */
static bool add_folders_of_companions(const struct history *history, const struct trial *trial,
                                      struct replay *replay)
{
    bool has_grown = false;
    list_each (object, &trial->subject_objects) {
        enum component_kind kind = component_kind(library_component(object->name));
        bool is_the_systems =
            object->found_by == FOUND_BY_LD_SO_CACHE || object->found_by == FOUND_BY_DEFAULT_PATH;
        if (is_the_systems && kind != COMPONENT_NONE && kind != COMPONENT_DRIVER)
            has_grown |= add_folder_of(replay, copy_in_environment(history, object->name));
    }
    return has_grown;
}

struct replay *replay_adding(const struct trial_subject *subject, struct replay_goal goal)
{
    struct replay *replay = new_replay(CHANGE_ADD_LIBRARY_PATH, goal), best = *replay;
    bool has_grown = add_folder_of(replay, goal.wanted);
    for (int round = 0; has_grown && round < MOST_ROUNDS; round++) {
        struct trial trial = try_replay(subject, goal, replay);
        best = replay->resolves ? *replay : best;
        has_grown = replay->resolves && add_folders_of_companions(subject->history, &trial, replay);
        list_each (fault, &trial.faults) {
            string_list copies =
                reach_copies(subject->history, trial.image, fault->requester, fault->name);
            has_grown |= add_folder_of(replay, list_first(&copies));
        }
    }
    *replay = best;
    return finish(subject, replay);
}

struct replay *replay_preloading(const struct trial_subject *subject, struct replay_goal goal)
{
    struct replay *replay = new_replay(CHANGE_ADD_PRELOAD, goal);
    if (strpbrk(goal.wanted, ": "))
        return NULL;
    list_push(&replay->entries, goal.wanted);
    try_replay(subject, goal, replay);
    return finish(subject, replay);
}
