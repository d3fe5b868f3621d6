#include "preload/loader/next.h"

#include "preload/runtime/strings.h"

/* glibc defines the first, and musl the second. */
#pragma weak _r_debug
extern struct r_debug *const _dl_debug_addr __attribute__((weak, visibility("default")));

static const struct link_map *program;
static const struct link_map *last_at_startup;
static const struct twin *first_twin;
static void *definitions[CALL_COUNT];
static _Atomic bool resolved;

const struct link_map *next_program(void)
{
    if (!program && &_r_debug)
        program = _r_debug.r_map;
    if (!program && &_dl_debug_addr)
        program = _dl_debug_addr->r_map;
    return program;
}

void next_set_program(const struct link_map *map)
{
    program = map;
}

/* A preloaded copy continues after itself, and an auditor after the copy that it works for. */
static const struct link_map *search_start(void)
{
    const struct link_map *start = next_program();
    bool found_twin = false;
    for (const struct link_map *map = start; map; map = map->l_next) {
        const struct twin *twin = link_map_symbol(map, TWIN_SYMBOL);
        if (twin && !found_twin)
            first_twin = twin;
        if (twin && (!found_twin || twin == &cudatrace_twin))
            start = map;
        found_twin = found_twin || twin;
        last_at_startup = map;
    }
    return start;
}

/* The first use comes while the program starts, before anything can be unloaded. */
static void resolve(void)
{
    if (resolved || !next_program())
        return;
    for (const struct link_map *map = search_start(); map; map = map->l_next) {
        struct image image = image_read(map->l_addr, map->l_ld);
        if (image_symbol(&image, TWIN_SYMBOL))
            continue;
        for (enum call call = 0; call < CALL_COUNT; call++)
            if (!definitions[call])
                definitions[call] = image_symbol(&image, call_name(call));
    }
    resolved = true;
}

const struct link_map *next_last_at_startup(void)
{
    resolve();
    return last_at_startup;
}

const struct twin *next_first_twin(void)
{
    resolve();
    return first_twin;
}

/* Before glibc 2.34, libdl can arrive late, as the dependency of a module that libc loads. */
static void *late_definition(enum call call)
{
    for (const struct link_map *map = last_at_startup; map; map = map->l_next)
        if (string_ends_with(map->l_name, "/libdl.so.2"))
            return link_map_symbol(map, call_name(call));
    return NULL;
}

void *next_definition(enum call call)
{
    resolve();
    return definitions[call] || !call_is_loader(call) ? definitions[call] : late_definition(call);
}
