#include "facts/search/remedies.h"

#include "base/path.h"
#include "base/text.h"
#include "facts/search/needs.h"
#include "facts/search/reach.h"
#include "facts/search/replay.h"
#include "knowledge/components.h"

struct remedies {
    const struct trial_subject *subject;
    struct map tried;
    replay_list found;
};

static bool keep(struct remedies *remedies, struct replay *replay)
{
    if (replay)
        list_push(&remedies->found, replay);
    return replay != NULL;
}

static void try_dropping(struct remedies *remedies, const char *name, const struct binary *copy)
{
    struct replay_goal goal = {.name = name, .before = copy};
    if (!remedies->found.count && map_add(&remedies->tried, copy->path))
        keep(remedies, replay_dropping(remedies->subject, goal));
}

/* A variable may have brought the object itself, or one of those that led to it. */
static void try_dropping_sources(struct remedies *remedies, const struct object *object)
{
    for (; object; object = object->requester)
        if (object->found_by == FOUND_BY_LD_LIBRARY_PATH || object->found_by == FOUND_BY_LD_PRELOAD)
            try_dropping(remedies, needs_name_of(object), object->binary);
}

static void try_every_drop(struct remedies *remedies, const link_fault_list *faults,
                           const unmet_need_list *needs)
{
    list_each (fault, faults) {
        if (fault->search.found)
            try_dropping(remedies, fault->name, fault->search.found->binary);
        try_dropping_sources(remedies, fault->requester);
    }
    list_each (need, needs)
        try_dropping_sources(remedies, need->provider);
    list_each (need, needs)
        try_dropping_sources(remedies, need->needer);
}

/* The first library will do: a replay goes on to add the folders of the others. */
static void try_finding(struct remedies *remedies, const struct image *image,
                        const link_fault_list *faults)
{
    list_each (fault, faults) {
        if (library_is_of_driver(fault->name))
            continue;
        const struct candidate *damaged = fault->search.found;
        string_list copies =
            reach_copies(remedies->subject->history, image, fault->requester, fault->name);
        list_each (copy, &copies) {
            struct replay_goal goal = {fault->name, damaged ? damaged->binary : NULL, copy};
            if (keep(remedies, replay_adding(remedies->subject, goal)))
                break;
        }
        return;
    }
}

static void try_replacing(struct remedies *remedies, const struct image *image,
                          const unmet_need_list *needs)
{
    struct map tried = {0};
    list_each (need, needs) {
        const struct object *provider = need->provider;
        if (!provider || !map_add(&tried, provider->binary->path))
            continue;
        struct replay_goal goal = {
            needs_name_of(provider), provider->binary,
            needs_better_copy(remedies->subject->history, image, provider, needs)};
        if (goal.wanted) {
            keep(remedies, replay_adding(remedies->subject, goal));
            keep(remedies, replay_preloading(remedies->subject, goal));
        }
    }
}

replay_list remedies_for(const struct trial_subject *subject, const struct image *image,
                         const link_fault_list *faults, const unmet_need_list *needs)
{
    struct remedies remedies = {.subject = subject};
    try_every_drop(&remedies, faults, needs);
    if (remedies.found.count)
        return remedies.found;
    if (faults->count)
        try_finding(&remedies, image, faults);
    else
        try_replacing(&remedies, image, needs);
    return remedies.found;
}

struct replay *remedies_prefer(const struct history *history, const struct object *object,
                               const char *wanted)
{
    struct trial_subject subject = {.history = history};
    struct replay_goal goal = {needs_name_of(object), object->binary, wanted};
    /* Who asks for a plain name goes on to try the one with a version. */
    if (!library_name_version(goal.name) && !text_equal(path_name(wanted), goal.name)) {
        subject.dispensable = goal.name;
        return replay_dropping(&subject, goal);
    }
    struct replay *replay = replay_dropping(&subject, goal);
    replay = replay ? replay : replay_adding(&subject, goal);
    return replay ? replay : replay_preloading(&subject, goal);
}
