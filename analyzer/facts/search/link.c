#include "facts/search/link.h"

#include "base/pool.h"
#include "base/text.h"

bool link_finds_damage(const struct image *image, const struct binary *binary, enum damage *damage)
{
    static const enum damage by_state[ELF_INTACT + 1] = {
        [ELF_EMPTY] = DAMAGE_EMPTY,
        [ELF_NOT_ELF] = DAMAGE_NOT_ELF,
        [ELF_TRUNCATED] = DAMAGE_TRUNCATED,
    };
    const struct elf_file *elf = binary->elf;
    bool is_intact = elf->state == ELF_INTACT;
    if (search_passes_over(image, binary))
        *damage = DAMAGE_OTHER_MACHINE;
    else if (binary->is_directory ||
             (is_intact && (elf->type != ET_DYN || !elf->has_dynamic || (elf->flags_1 & DF_1_PIE))))
        *damage = DAMAGE_NOT_A_LIBRARY;
    else if (!is_intact)
        *damage = by_state[elf->state];
    else
        return false;
    return true;
}

static bool has_fault(const struct linking *linking, const char *name)
{
    list_each (fault, &linking->faults)
        if (text_equal(fault->name, name))
            return true;
    return false;
}

static void link_object(struct image *image, struct linking *linking, struct object *requester,
                        const char *name, enum load_kind kind)
{
    if (image_find(image, name) || has_fault(linking, name))
        return;
    struct search search = search_library(image, requester, name);
    const struct candidate *found = search.found;
    struct object *same_file = found ? image_find_file(image, found->binary) : NULL;
    enum damage damage;
    if (same_file) {
        image_add_name(image, same_file, name);
    } else if (!found || link_finds_damage(image, found->binary, &damage)) {
        struct link_fault *fault = NEW(struct link_fault);
        *fault = (struct link_fault){name, requester, search};
        list_push(&linking->faults, fault);
    } else {
        struct object object = {
            .binary = found->binary,
            .kind = kind,
            .name = name,
            .opened = found->path,
            .requester = requester,
            .found_by = kind == LOAD_PRELOADED ? FOUND_BY_LD_PRELOAD : found->place->rule,
            .tag_owner = kind == LOAD_PRELOADED ? NULL : found->place->tag_owner,
        };
        list_push(&linking->added, image_add(image, object));
    }
}

static void link_dependencies(struct image *image, struct linking *linking)
{
    list_each (object, &linking->added)
        list_each (name, &object->binary->elf->needed)
            link_object(image, linking, object, image_expand(image, object, name), LOAD_NEEDED);
}

string_list link_preload_entries(const char *value)
{
    return text_words(value, ": ");
}

struct linking link_program(struct image *image)
{
    struct linking linking = {0};
    list_push(&linking.added, image->program);
    string_list preloads = link_preload_entries(image->settings.preload);
    list_each (name, &preloads)
        link_object(image, &linking, image->program, name, LOAD_PRELOADED);
    /* The loader only warns of a preload that it cannot open. */
    linking.faults.count = 0;
    link_dependencies(image, &linking);
    return linking;
}

struct linking link_dlopen(struct image *image, struct object *requester, const char *name)
{
    struct linking linking = {0};
    link_object(image, &linking, requester, name, LOAD_DLOPEN);
    link_dependencies(image, &linking);
    return linking;
}

struct object *link_dependency(struct image *image, const struct object *object, const char *name)
{
    name = image_expand(image, object, name);
    struct object *dependency = image_find(image, name);
    if (dependency)
        return dependency;
    /* A search that ends at a loaded file leaves no load in the trace, only a new name. */
    const struct candidate *found = search_library(image, object, name).found;
    dependency = found ? image_find_file(image, found->binary) : NULL;
    if (dependency)
        image_add_name(image, dependency, name);
    return dependency;
}

static void add_dependencies(struct image *image, const struct object *object, object_list *closure,
                             struct map *seen)
{
    list_each (name, &object->binary->elf->needed) {
        struct object *dependency = link_dependency(image, object, name);
        if (dependency && map_add(seen, dependency->binary->path))
            list_push(closure, dependency);
    }
}

object_list link_closure(struct image *image, const struct object *object)
{
    object_list closure = {0};
    struct map seen = {0};
    map_add(&seen, object->binary->path);
    add_dependencies(image, object, &closure, &seen);
    list_each (dependency, &closure)
        add_dependencies(image, dependency, &closure, &seen);
    return closure;
}
