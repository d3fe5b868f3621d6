#include "facts/search/trial.h"

#include <string.h>

#include "base/text.h"
#include "facts/search/symbols.h"
#include "knowledge/components.h"

struct rerun {
    const struct trial_subject *subject;
    struct trial trial;
    binary_list originals;
    struct map original_paths;
    bool lacks_driver;
};

/* No change of path stands in for a driver, and its absence must not hide a fix for the rest. */
static void add_faults(struct rerun *rerun, const struct linking *linking)
{
    list_each (fault, &linking->faults) {
        if (library_is_of_driver(fault->name))
            rerun->lacks_driver = true;
        else if (!text_equal(fault->name, rerun->subject->dispensable))
            list_push(&rerun->trial.faults, fault);
    }
}

/* The requester may now be another copy of the library that it was. */
static struct object *find_requester(struct image *image, const struct load *load)
{
    struct object *requester = history_requester(image, load);
    if (!requester && load->requested_by)
        requester = image_find(image, image_binary(image, load->requested_by)->elf->soname);
    return requester ? requester : image->program;
}

static struct linking repeat_dlopen(struct image *image, const struct load *load)
{
    /* The directory may have changed since the start, and a snapshot has no true names. */
    bool is_by_path = load->opened && (strchr(load->name, '/') || !load->requested_by);
    return link_dlopen(image, find_requester(image, load), is_by_path ? load->opened : load->name);
}

/* What was closed again must not answer later requests, but CUDA closes a driver that refuses it.
 */
static bool is_worth_repeating(const struct image *image, const struct load *load)
{
    return load->kind == LOAD_DLOPEN && !load->failed && load->path &&
           (!load->unloaded || library_component(load->name)) &&
           !image_binary(image, load->path)->error;
}

static void repeat_requests(struct rerun *rerun)
{
    const struct trial_subject *subject = rerun->subject;
    struct image *image = rerun->trial.image;
    struct linking linking = link_program(image);
    add_faults(rerun, &linking);
    list_each (load, &subject->history->loads) {
        bool is_target = load == subject->failed && subject->stage == STAGE_DLOPEN;
        if (!load->failed && load->path && map_add(&rerun->original_paths, load->path))
            list_push(&rerun->originals, image_binary(image, load->path));
        if (!is_target && !is_worth_repeating(image, load))
            continue;
        linking = repeat_dlopen(image, load);
        add_faults(rerun, &linking);
        if (is_target)
            rerun->trial.subject_objects = linking.added;
    }
    if (subject->stage != STAGE_DLOPEN)
        rerun->trial.subject_objects = image->objects;
}

static bool is_new(const struct rerun *rerun, const struct object *object)
{
    return object && object->requester && object->kind != LOAD_INTERPRETER &&
           !map_has(&rerun->original_paths, object->binary->path);
}

/* The objects that are other files than before, or that need one. */
static object_list affected_objects(const struct rerun *rerun)
{
    struct image *image = rerun->trial.image;
    object_list affected = {0};
    list_each (object, &image->objects) {
        bool is_affected = is_new(rerun, object);
        list_each (name, &object->binary->elf->needed)
            is_affected = is_affected || is_new(rerun, image_find(image, name));
        if (is_affected)
            list_push(&affected, object);
    }
    return affected;
}

/* A function that was never there, and never called, is not the change's doing. */
static bool loses_a_symbol(const struct rerun *rerun, const object_list *affected)
{
    unmet_need_list missing = symbols_find_missing(rerun->trial.image, affected);
    list_each (need, &missing) {
        if (is_new(rerun, need->needer))
            return true;
        list_each (original, &rerun->originals)
            if (symbols_meet_need(original, need))
                return true;
    }
    return false;
}

static bool needs_are_met(const struct rerun *rerun)
{
    struct image *image = rerun->trial.image;
    if (symbols_find_missing_versions(image, &image->objects).count)
        return false;
    object_list affected = affected_objects(rerun);
    return rerun->lacks_driver ||
           (!symbols_find_missing(image, &rerun->trial.subject_objects).count &&
            !loses_a_symbol(rerun, &affected));
}

struct trial trial_run(const struct trial_subject *subject, struct image_settings settings)
{
    struct rerun rerun = {.subject = subject,
                          .trial.image = image_create(subject->history->model, settings)};
    repeat_requests(&rerun);
    rerun.trial.resolves = !rerun.trial.faults.count && needs_are_met(&rerun);
    return rerun.trial;
}
