/* The shared objects of this process. Entries are never freed, so any thread may read the list;
 * changes are made under the loader's lock or the scan's. */
#pragma once

#include "preload/loader/image.h"
#include "preload/record.h"

struct object {
    struct object *_Atomic next; /* all that are loaded, and a few that were */
    struct object *next_in_bucket;
    const char *name;   /* as the loader has it */
    const char *opened; /* the same, made absolute */
    const char *path;   /* real, where it can be known; "" for the vDSO */
    struct record_identity identity;
    struct layout layout;

    const struct link_map *map;
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    _Atomic bool loaded;
    bool startup;  /* loaded with the program, so never unloaded */
    bool returned; /* this file was loaded and unloaded before */
    bool recorded;
    bool rewritten;
    bool in_static_tls;
    unsigned last_scan;
};

/* The real path of the loaded object that holds `address`, or NULL. The text is never freed. */
const char *objects_path_at(const void *address);
struct object *objects_at(const void *address);
struct object *objects_first(void);

/* The loaded object that had `map` when it was added. Tries `guess`, which may be NULL, first. */
struct object *objects_find(const struct link_map *map, struct object *guess);
/* `copy` is what was read from `map`. NULL when memory has run out. */
struct object *objects_add(const struct link_map *map, const struct link_map *copy);

/* These two read the object's memory: no other thread may be able to unload it meanwhile. */
struct image object_image(const struct object *object);
void *object_symbol(const struct object *object, const char *name);

/* Writes RECORD_LOAD. With `readable`, it reads the object's memory too. */
void object_record_load(struct object *object, bool readable);
/* Marks it as no longer loaded, and writes a record of that type. */
void object_record_end(struct object *object, enum record_type type);

/* The first definition among the objects that were loaded with the program. */
void *objects_startup_symbol(const char *name);

/* False while the object is not yet relocated, and after its dlopen has failed. Only glibc 2.35
 * and later can tell: elsewhere the answer is `otherwise`. */
bool loader_has_finished(const void *address, bool otherwise);

/* The file whose folder is the object's $ORIGIN. */
static inline const char *object_origin(const struct object *object)
{
    return object == objects_first() ? object->path : object->opened;
}
