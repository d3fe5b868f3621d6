/* As ld.so(8) describes it and glibc's elf/dl-load.c does it, top to bottom. */
#include "facts/search/order.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

static void add_places(search_place_list *places, const search_place_list *more)
{
    list_each (place, more)
        list_push(places, place);
}

static void add_place(search_place_list *places, const char *directory, enum found_by rule)
{
    struct search_place *place = NEW(struct search_place);
    *place = (struct search_place){.directory = directory, .normalized = directory, .rule = rule};
    list_push(places, place);
}

/* The RPATH of the requester, of what needed that, and so on up to the first object that was
 * opened by dlopen; then the program's. An object that also has a RUNPATH adds nothing. */
static void add_inherited_rpaths(search_place_list *places, const struct image *image,
                                 const struct object *requester)
{
    const struct object *object = requester;
    while (object && !object->removed && object != image->program) {
        if (!object->binary->elf->runpath)
            add_places(places, &object->tag_places);
        object = object->kind == LOAD_DLOPEN ? NULL : object->requester;
    }
    if (!image->program->binary->elf->runpath)
        add_places(places, &image->program->tag_places);
}

static bool shuns_default_directories(const struct object *requester)
{
    return requester->binary->elf->flags_1 & DF_1_NODEFLIB;
}

search_place_list search_places(const struct image *image, const struct object *requester)
{
    search_place_list places = {0};
    bool has_runpath = requester->binary->elf->runpath != NULL;
    if (!has_runpath)
        add_inherited_rpaths(&places, image, requester);
    add_places(&places, &image->library_path);
    if (has_runpath)
        add_places(&places, &requester->tag_places);
    add_place(&places, NULL, FOUND_BY_LD_SO_CACHE);
    if (!shuns_default_directories(requester))
        list_each (directory, &image->loader->default_directories)
            add_place(&places, directory, FOUND_BY_DEFAULT_PATH);
    return places;
}

static struct candidate *new_candidate(const struct image *image, const struct search_place *place,
                                       const char *path)
{
    struct candidate *candidate = NEW(struct candidate);
    *candidate = (struct candidate){path, image_binary(image, path), place};
    return candidate;
}

static const char *cached_path(const struct image *image, const struct object *requester,
                               const char *name)
{
    const char *path = map_get(&image->loader->cache, name);
    if (shuns_default_directories(requester))
        list_each (directory, &image->loader->default_directories)
            if (path_is_inside(path, directory))
                return NULL;
    return path;
}

static candidate_list candidates_in(const struct image *image, const struct object *requester,
                                    const struct search_place *place, const char *name)
{
    candidate_list candidates = {0};
    if (place->rule == FOUND_BY_LD_SO_CACHE) {
        const char *path = cached_path(image, requester, name);
        if (path)
            list_push(&candidates, new_candidate(image, place, path));
        return candidates;
    }
    const string_list *subfolders =
        loader_subfolders_in(image->loader, &image->model->binaries, place->directory);
    list_each (subfolder, subfolders) {
        const char *path = path_join(path_join(place->directory, subfolder), name);
        if (image_binary(image, path)->inode)
            list_push(&candidates, new_candidate(image, place, path));
    }
    list_push(&candidates, new_candidate(image, place, path_join(place->directory, name)));
    return candidates;
}

bool search_passes_over(const struct image *image, const struct binary *binary)
{
    const struct elf_file *elf = binary->elf, *program = image->program->binary->elf;
    return elf->bits && program->bits &&
           (elf->bits != program->bits || elf->machine != program->machine);
}

static bool can_answer(const struct image *image, const struct candidate *candidate)
{
    return !candidate->binary->error && !search_passes_over(image, candidate->binary);
}

/* True when the search is over. */
static bool try_candidate(const struct image *image, struct search *search,
                          struct candidate *candidate)
{
    list_push(&search->tried, candidate);
    if (can_answer(image, candidate))
        search->found = candidate;
    else if (!candidate->binary->error && !search->skipped)
        search->skipped = candidate;
    return search->found != NULL;
}

/* An odd error in a directory that exists, such as a loop of links, ends that list of places. */
static bool ends_its_list(const struct image *image, const struct candidate *candidate)
{
    int error = candidate->binary->error;
    return error && error != ENOENT && error != EACCES && candidate->place->directory &&
           binaries_has_directory(&image->model->binaries, candidate->place->directory);
}

struct search search_library(const struct image *image, const struct object *requester,
                             const char *name)
{
    static const struct search_place by_path = {.rule = FOUND_BY_PATH};
    struct search search = {0};
    if (strchr(name, '/')) {
        const char *path =
            path_join(image->settings.directory, image_expand(image, requester, name));
        try_candidate(image, &search, new_candidate(image, &by_path, path));
        return search;
    }
    const struct search_place *ended = NULL;
    search_place_list places = search_places(image, requester);
    list_each (place, &places) {
        if (ended && place->rule == ended->rule && place->tag_owner == ended->tag_owner)
            continue;
        candidate_list candidates = candidates_in(image, requester, place, name);
        list_each (candidate, &candidates)
            if (try_candidate(image, &search, candidate))
                return search;
        if (candidates.count && ends_its_list(image, list_last(&candidates)))
            ended = place;
    }
    return search;
}

candidate_list search_every_copy(const struct image *image, const struct object *requester,
                                 const char *name)
{
    candidate_list copies = {0};
    search_place_list places = search_places(image, requester);
    list_each (place, &places) {
        candidate_list candidates = candidates_in(image, requester, place, name);
        list_each (candidate, &candidates)
            if (can_answer(image, candidate))
                list_push(&copies, candidate);
    }
    return copies;
}

bool search_is_blocked(const struct image *image, const struct candidate *candidate)
{
    const struct binary *binary = candidate->binary;
    if (binary->inode)
        return binary->error != 0;
    return binaries_has_directory(&image->model->binaries, path_parent(candidate->path)) &&
           disk_link_target(candidate->path);
}
