#include "preload/loader/objects.h"

#include "preload/loader/attempts.h"
#include "preload/loader/object_file.h"
#include "preload/loader/twin.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/writer.h"

enum {
    NEEDED_MAX = 509,
    BUCKET_COUNT = 4096,
};

static struct object *_Atomic first_object;
/* An entry that returns goes to the list's end, and takes any reader that stood on it along. */
static _Atomic unsigned returns;

struct object *objects_first(void)
{
    return first_object;
}

struct object *objects_at(const void *address)
{
    unsigned returns_before;
    do {
        returns_before = returns;
        for (struct object *object = first_object; object; object = object->next)
            if (object->loaded && layout_holds(&object->layout, (uintptr_t)address - object->base))
                return object;
    } while (returns != returns_before);
    return NULL;
}

const char *objects_path_at(const void *address)
{
    const struct object *object = objects_at(address);
    return object ? object->path : NULL;
}

struct object *objects_find(const struct link_map *map, struct object *guess)
{
    if (guess && guess->loaded && guess->map == map)
        return guess;
    for (struct object *object = first_object; object; object = object->next)
        if (object->loaded && object->map == map)
            return object;
    return NULL;
}

static struct object *object_create(const char *name, const struct object_file *file)
{
    struct object *object = system_allocate_lasting(sizeof *object);
    if (!object)
        return NULL;
    object->name = string_keep(name);
    object->opened = string_equals(file->opened, name) ? object->name : string_keep(file->opened);
    object->path = string_equals(file->path, name) ? object->name : string_keep(file->path);
    object->identity = file->identity;
    object->layout = file->layout;
    return object->name && object->opened && object->path ? object : NULL;
}

static bool object_is_from(const struct object *object, const char *name,
                           const struct object_file *file)
{
    return memcmp(&object->identity, &file->identity, sizeof file->identity) == 0 &&
           string_equals(object->name, name) && string_equals(object->path, file->path);
}

/* A file that comes back takes its old entry, so a loop of dlopen and dlclose uses no memory. */
static struct object *object_for(const char *name, const struct object_file *file)
{
    static struct object *buckets[BUCKET_COUNT];

    struct object **bucket =
        &buckets[string_hash((uint32_t)file->identity.inode, name) % BUCKET_COUNT];
    struct object *object = *bucket;
    while (object && (object->loaded || !object_is_from(object, name, file)))
        object = object->next_in_bucket;
    if (object) {
        object->returned = true;
    } else if ((object = object_create(name, file))) {
        object->next_in_bucket = *bucket;
        *bucket = object;
        attempts_forget_repeats();
    }
    return object;
}

/* Gives the end of the list. Without this, every library ever unloaded would slow each search. */
static struct object *_Atomic *unlink_unloaded(void)
{
    struct object *_Atomic *link = &first_object;
    for (struct object *object = *link; object; object = object->next)
        if (object->loaded)
            link = &object->next;
        else
            *link = object->next;
    return link;
}

struct object *objects_add(const struct link_map *map, const struct link_map *copy)
{
    struct object_file file = object_file_find(copy, !first_object);
    struct object *_Atomic *link = unlink_unloaded();
    struct object *object = object_for(copy->l_name, &file);
    if (!object)
        return NULL;
    returns += object->returned;
    object->next = NULL;
    object->map = map;
    object->base = copy->l_addr;
    object->dynamic = copy->l_ld;
    object->rewritten = false;
    object->loaded = true;
    *link = object;
    return object;
}

struct image object_image(const struct object *object)
{
    return image_read(object->base, object->dynamic);
}

void *object_symbol(const struct object *object, const char *name)
{
    struct image image = object_image(object);
    return image_symbol(&image, name);
}

void *objects_startup_symbol(const char *name)
{
    void *symbol = NULL;
    for (struct object *object = first_object; object && object->startup && !symbol;
         object = object->next)
        symbol = object_symbol(object, name);
    return symbol;
}

static unsigned image_load_flags(const struct object *object, const struct image *image)
{
    if (object == first_object)
        return LOAD_FLAG_PROGRAM;
    if (image_symbol(image, TWIN_SYMBOL))
        return LOAD_FLAG_TRACER;
    if (image_symbol(image, "_r_debug") || image_symbol(image, "_dl_debug_addr"))
        return LOAD_FLAG_INTERPRETER;
    return 0;
}

void object_record_load(struct object *object, bool readable)
{
    static const char *strings[3 + NEEDED_MAX];

    bool has_file = object->path[0] || object == first_object;
    object->recorded = has_file && !(object->returned && attempt_is_repeat());
    if (!object->recorded)
        return;
    struct record_load body = {object->identity, (readable ? 0 : LOAD_FLAG_UNREAD) |
                                                     (object->startup ? LOAD_FLAG_STARTUP : 0)};
    size_t count = 0;
    strings[count++] = object->path;
    strings[count++] = object->opened;
    if (readable) {
        struct image image = object_image(object);
        body.flags |= image_load_flags(object, &image);
        strings[count++] = image.soname;
        while (count < COUNT_OF(strings) && (strings[count] = image_needed(&image, count - 3)))
            count++;
    }
    record_write(RECORD_LOAD, &body, sizeof body, strings, count);
}

void object_record_end(struct object *object, enum record_type type)
{
    object->loaded = false;
    if (object->recorded)
        record_write(type, NULL, 0, RECORD_STRINGS(object->path));
}

/* _dl_find_object takes no lock, and learns of an object only once nothing can fail. */
bool loader_has_finished(const void *address, bool otherwise)
{
    static int (*_Atomic find_object)(const void *address, void *result);
    static _Atomic bool looked_up;

    if (!looked_up) {
        find_object = objects_startup_symbol("_dl_find_object");
        looked_up = true;
    }
    uint64_t result[16];
    return find_object ? find_object(address, result) == 0 : otherwise;
}
