/* The shared objects of this process. Entries are never freed, so any thread may read the list;
 * changes are made under the loader's lock or the scan's. */
#pragma once

#include "preload/image.h"
#include "preload/record.h"

struct object {
    struct object *_Atomic next;
    const char *name; /* as the loader has it */
    const char *path; /* real, where it can be known */
    struct record_identity identity;
    struct layout layout;

    const struct link_map *map;
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    _Atomic bool loaded;
    bool startup;  /* loaded with the program, so never unloaded */
    bool isolated; /* in a dlmopen namespace */
    bool returned; /* this file was loaded and unloaded before */
    bool rewritten;
    unsigned last_scan;
};

/* The real path of the loaded object that holds `address`, or NULL. The text is never freed. */
const char *objects_path_at(const void *address);
struct object *objects_at(const void *address);
struct object *objects_first(void);

/* The entry for `copy`, which was read from `map`. Tries `guess` first. */
struct object *objects_find(const struct link_map *map, const struct link_map *copy,
                            struct object *guess);
/* NULL when memory has run out. */
struct object *objects_add(const struct link_map *map, const struct link_map *copy);

/* These two read the object's memory: no other thread may be able to unload it meanwhile. */
struct image object_image(const struct object *object);
void *object_symbol(const struct object *object, const char *name);

/* Writes RECORD_LOAD. With `readable`, it reads the object's memory too. */
void object_record(const struct object *object, unsigned flags, bool readable);

/* The first definition among the objects that were loaded with the program. */
void *objects_startup_symbol(const char *name);
