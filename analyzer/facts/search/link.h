/* Loads a request and all that it needs into an image, as the loader would. Unlike the loader, it
 * goes on after a fault. */
#pragma once

#include "facts/search/order.h"

/* A library that was not found, or whose file cannot be loaded. */
struct link_fault {
    const char *name;
    struct object *requester;
    struct search search;
};
typedef LIST(struct link_fault) link_fault_list;

struct linking {
    object_list added;
    link_fault_list faults;
};

/* The start of the program: LD_PRELOAD, then DT_NEEDED. `added` begins with the program. */
struct linking link_program(struct image *image);
struct linking link_dlopen(struct image *image, struct object *requester, const char *name);

/* The loaded object that answers when `object` asks for a name; NULL when none does. */
struct object *link_dependency(struct image *image, const struct object *object, const char *name);
/* All that it needs, directly or not, breadth first. */
object_list link_closure(struct image *image, const struct object *object);

/* False when the loader can map the file. */
bool link_finds_damage(const struct image *image, const struct binary *binary, enum damage *damage);

string_list link_preload_entries(const char *value);
