#include "facts/search/trail.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/search/link.h"

static bool is_tag(enum found_by rule)
{
    return rule == FOUND_BY_RPATH || rule == FOUND_BY_RUNPATH;
}

/* "" when the step is in the place itself, else the subfolder; NULL when it is elsewhere. */
static const char *subfolder_of(const struct image *image, const struct search_step *step,
                                const char *folder, const struct search_place *place)
{
    bool is_same_rule = is_tag(step->rule) ? is_tag(place->rule) : step->rule == place->rule;
    if (!is_same_rule || !place->directory)
        return NULL;
    const char *below = path_relative(folder, place->normalized);
    return below && (!*below || strings_contain(&image->loader->subfolders, below)) ? below : NULL;
}

/* Only an object with a RUNPATH searches one, and then it searches no RPATH. */
static void settle_rule(struct search_step *step, const struct object *requester)
{
    bool is_known = requester && requester->binary->elf->has_dynamic;
    bool has_runpath = is_known && requester->binary->elf->runpath;
    step->rule = has_runpath ? FOUND_BY_RUNPATH : is_known ? FOUND_BY_RPATH : FOUND_BY_UNKNOWN;
    step->tag_owner = has_runpath ? requester->binary->path : NULL;
}

/* Walks the trail beside the places that the model expects. The loader leaves out directories
 * that it knows to be missing, and tries many subfolders, of which only a hit is worth keeping. */
static void settle_trail(const struct image *image, const struct object *requester,
                         struct load *load)
{
    search_place_list places = search_places(image, requester ? requester : image->program);
    search_step_list kept = {0};
    size_t next = 0;
    list_each (shared, &load->trail) {
        struct search_step *step = NEW(struct search_step);
        *step = *shared;
        step->path = path_join(image->settings.directory, step->path);
        const char *folder = path_normalize(path_parent(step->path)), *subfolder = NULL;
        size_t at = next;
        while (at < places.count &&
               !(subfolder = subfolder_of(image, step, folder, places.items[at])))
            at++;
        if (is_tag(step->rule))
            settle_rule(step, requester);
        if (subfolder && step->rule == places.items[at]->rule)
            step->tag_owner = places.items[at]->tag_owner;
        if (subfolder)
            next = at + !*subfolder;
        if (text_is_empty(subfolder) || (load->path && shared == list_last(&load->trail)))
            list_push(&kept, step);
    }
    load->trail = kept;
    const struct search_step *last = list_last(&kept);
    if (last && is_tag(load->found_by)) {
        load->found_by = last->rule;
        load->found_by_observed = last->rule != FOUND_BY_UNKNOWN;
        load->tag_owner = last->tag_owner;
    }
}

/* Leaves the trail empty, and the rule unknown, when the model ends at another file. */
static void infer_trail(const struct image *image, const struct object *requester,
                        struct load *load)
{
    struct search search = search_library(image, requester, load->name);
    const char *reached = search.found ? search.found->binary->path : NULL;
    if (load->failed && !load->path && reached) {
        load->path = reached;
        load->opened = search.found->path;
    }
    if (!text_equal(reached, load->path))
        return;
    list_each (candidate, &search.tried) {
        struct search_step *step = NEW(struct search_step);
        *step = (struct search_step){candidate->path, candidate->place->rule,
                                     candidate->place->tag_owner};
        list_push(&load->trail, step);
    }
    if (reached && load->found_by == FOUND_BY_UNKNOWN) {
        load->found_by = search.found->place->rule;
        load->tag_owner = search.found->place->tag_owner;
    }
}

static void infer_requester(const struct image *image, struct load *load)
{
    const struct object *needer = image_first_needer(image, load->name);
    if (!needer && (needer = image_first_needer(image, load->opened)))
        load->name = load->opened;
    if (load->kind != LOAD_NEEDED)
        needer = load->kind == LOAD_DLOPEN ? NULL : image->program;
    load->requested_by = needer ? needer->binary->path : NULL;
    load->requester_inferred = needer && load->kind == LOAD_NEEDED;
}

bool trail_ends_at_loaded_file(struct image *image, const struct load *load)
{
    const struct object *requester = history_requester(image, load);
    return link_dependency(image, requester ? requester : image->program, load->name) != NULL;
}

void trail_explain(struct image *image, struct load *load)
{
    if (!load->requested_by)
        infer_requester(image, load);
    const struct object *requester = history_requester(image, load);
    bool is_snapshot = image->model->trace->run.kind == RUN_SNAPSHOT;
    if (load->found_by == FOUND_BY_UNKNOWN && load->kind == LOAD_PRELOADED && load->path)
        load->found_by = FOUND_BY_LD_PRELOAD;
    if (strchr(load->name, '/')) {
        if (load->found_by == FOUND_BY_UNKNOWN && load->path)
            load->found_by = FOUND_BY_PATH;
    } else if (load->trail_observed) {
        settle_trail(image, requester, load);
    } else if (image->loader->is_glibc && (requester || !is_snapshot)) {
        /* libc opens its own modules with no caller to be seen, and has no path tags. */
        infer_trail(image, requester ? requester : image->program, load);
    }
}
