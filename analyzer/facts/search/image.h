/* A process as its loader sees it: the objects that are loaded, and the variables it was given. */
#pragma once

#include "facts/search/loader.h"
#include "trace/trace.h"

/* What all the processes of a trace share. */
struct search_model {
    struct trace *trace;
    struct binaries binaries;
    struct map loaders;       /* by interpreter */
    struct map conclusions;   /* diagnoses and replays, by all that they depend on */
    struct map rivals_judged; /* the winners' paths */
    struct map explained;     /* processes, by all that their explanation depends on */
    struct map loaded;        /* the paths that any process loaded */
};

/* A directory to search, or with FOUND_BY_LD_SO_CACHE the cache. */
struct search_place {
    const char *directory;  /* absolute */
    const char *normalized; /* for comparing */
    enum found_by rule;
    const char *tag_owner;
    const char *entry; /* as it was written */
};
typedef LIST(struct search_place) search_place_list;

struct object {
    struct binary *binary;
    enum load_kind kind;
    const char *name;   /* as it was asked for */
    const char *opened; /* links unresolved */
    struct object *requester;
    enum found_by found_by;
    const char *tag_owner;
    struct load *load; /* NULL when only the model loaded it */

    size_t index; /* in the image's list */
    bool removed;
    search_place_list tag_places; /* its RUNPATH, or else its RPATH */
};
typedef LIST(struct object) object_list;

struct image_settings {
    const char *executable;
    const char *directory;
    const char *library_path;
    const char *preload;
};

struct image {
    struct search_model *model;
    struct image_settings settings;
    struct loader *loader;
    struct object *program;
    struct object *interpreter;
    search_place_list library_path;
    object_list objects; /* in the order that they loaded, removed ones too */
    struct map by_name;
    struct map by_inode;
    struct map first_needers; /* by DT_NEEDED name */
};

/* An image that holds the program and its interpreter. */
struct image *image_create(struct search_model *model, struct image_settings settings);

/* The file at a path, which may be relative to the process's directory. */
struct binary *image_binary(const struct image *image, const char *path);

/* Adds a copy of `object`, which needs only the fields down to `load`. */
struct object *image_add(struct image *image, struct object object);
/* Removes the objects from that index on, as the loader does after a failure. */
void image_remove_from(struct image *image, size_t index);

/* A loaded object answers to its soname, its path and each name that it was asked for by. */
struct object *image_find(const struct image *image, const char *name);
struct object *image_find_file(const struct image *image, const struct binary *binary);
/* The loader goes breadth first, so this is who asks for a dependency. */
struct object *image_first_needer(const struct image *image, const char *name);
void image_add_name(struct image *image, struct object *object, const char *name);

/* Replaces $ORIGIN, $LIB and $PLATFORM in text that belongs to `owner`. */
const char *image_expand(const struct image *image, const struct object *owner, const char *text);
