#include "facts/search/snapshot.h"

#include "base/path.h"
#include "base/text.h"
#include "facts/search/link.h"

struct reconstruction {
    struct image *image;
    struct map by_path; /* the loads that are not placed yet */
    load_list ordered;
};

static bool is_unplaced(const struct reconstruction *work, const struct load *load)
{
    return load && map_get(&work->by_path, load->path) == load;
}

static void place(struct reconstruction *work, struct load *load, enum load_kind kind,
                  const struct object *requester)
{
    load->kind = kind;
    load->requested_by = requester ? requester->binary->path : NULL;
    load->requester_inferred = requester != NULL;
    map_put(&work->by_path, load->path, NULL);
    list_push(&work->ordered, load);
    history_add_load(work->image, load);
}

/* Places the load that the search for `name` ends at. */
static void place_request(struct reconstruction *work, const struct object *requester,
                          const char *name, enum load_kind kind)
{
    if (image_find(work->image, name))
        return;
    const struct candidate *found = search_library(work->image, requester, name).found;
    struct load *load = found ? map_get(&work->by_path, found->binary->path) : NULL;
    if (load) {
        load->name = name;
        load->opened = found->path;
        place(work, load, kind, requester);
    }
}

static void place_dependencies(struct reconstruction *work, size_t first)
{
    for (size_t index = first; index < work->image->objects.count; index++) {
        const struct object *object = work->image->objects.items[index];
        list_each (name, &object->binary->elf->needed)
            place_request(work, object, image_expand(work->image, object, name), LOAD_NEEDED);
    }
}

/* A file that is not named like a library, such as a Python extension, is opened by its path. */
static void place_root(struct reconstruction *work, struct load *load)
{
    size_t first = work->image->objects.count;
    const struct elf_file *elf = image_binary(work->image, load->path)->elf;
    if (elf->has_dynamic && !text_starts_with(text_or(elf->soname, path_name(load->path)), "lib"))
        load->found_by = FOUND_BY_PATH;
    place(work, load, LOAD_DLOPEN, NULL);
    place_dependencies(work, first);
}

static void place_startup(struct reconstruction *work, const char *preload)
{
    struct image *image = work->image;
    struct load *interpreter = map_get(&work->by_path, image->interpreter->binary->path);
    if (interpreter) {
        interpreter->found_by = FOUND_BY_PATH;
        place(work, interpreter, LOAD_INTERPRETER, image->program);
    }
    string_list preloads = link_preload_entries(preload);
    list_each (name, &preloads)
        place_request(work, image->program, name, LOAD_PRELOADED);
    place_dependencies(work, 0);
}

void snapshot_infer_requests(struct history *history)
{
    struct reconstruction work = {.image = image_create(history->model, history->settings)};
    struct map needed = {0};
    list_each (load, &history->loads) {
        if (!load->path || !map_add(&work.by_path, load->path))
            continue;
        map_put(&work.by_path, load->path, load);
        list_each (name, &image_binary(work.image, load->path)->elf->needed)
            map_add(&needed, name);
    }
    place_startup(&work, history->settings.preload);
    list_each (load, &history->loads)
        if (is_unplaced(&work, load) && !map_has(&needed, load->name))
            place_root(&work, load);
    /* What is left is needed by name, but was loaded first in some way that no search repeats. */
    list_each (load, &history->loads)
        if (is_unplaced(&work, load))
            place_root(&work, load);
    history->loads = work.ordered;
}
