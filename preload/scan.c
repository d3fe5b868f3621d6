/* dl_iterate_phdr is never used: a fork strands its lock, and a Python callback can hold that
 * lock while it waits for the GIL. */
#include "preload/scan.h"

#include "preload/attempts.h"
#include "preload/next.h"
#include "preload/objects.h"
#include "preload/slots.h"
#include "preload/strings.h"

#include <stdatomic.h>
#include <time.h>

enum {
    OBJECTS_MAX = 1 << 16, /* ends a walk through freed memory */
    LOCK_PAUSE_NS = 100 * 1000,
    LOCK_PAUSES = 50 * 1000,
};

enum walk {
    WALK_STARTUP,  /* only what can never be unloaded */
    WALK_STEADY,   /* nothing can change meanwhile */
    WALK_CAUTIOUS, /* anything can be freed meanwhile */
};

/* The holder's pid, so that a child sees that the holder did not survive the fork. */
static _Atomic uint32_t lock_holder;
static unsigned scan_number;

static bool lock_take(unsigned pauses)
{
    uint32_t pid = system_pid();
    while (atomic_exchange(&lock_holder, pid) == pid) {
        if (pauses-- == 0)
            return false;
        struct timespec pause = {.tv_nsec = LOCK_PAUSE_NS};
        SYSTEM_CALL(SYS_nanosleep, &pause);
    }
    return true;
}

static void lock_release(void)
{
    lock_holder = 0;
}

static bool node_read(const struct peephole *peephole, const struct link_map *map,
                      struct link_map *copy)
{
    if (peephole)
        return peephole_read(peephole, copy, map, sizeof *copy);
    *copy = *map;
    return true;
}

static bool node_read_name(const struct peephole *peephole, struct link_map *copy)
{
    static char name[PATH_MAX];

    if (!copy->l_name)
        copy->l_name = "";
    if (!peephole)
        return true;
    const char *original = copy->l_name;
    copy->l_name = name;
    return peephole_read_string(peephole, name, original);
}

static bool object_is_node(const struct object *object, const struct link_map *copy)
{
    return object->base == copy->l_addr && object->dynamic == copy->l_ld &&
           string_equals(object->name, copy->l_name);
}

/* Under caution, a node that was freed while it was read holds anything. */
static bool node_is_settled(const struct peephole *peephole, const struct link_map *map,
                            const struct link_map *copy)
{
    struct link_map before = {0};
    return loader_has_finished(copy->l_ld, true) && string_contains(copy->l_name, "/") &&
           peephole_read(peephole, &before, copy->l_prev, sizeof before) && before.l_next == map;
}

static struct object *node_visit(enum walk walk, const struct peephole *peephole,
                                 const struct link_map *map, struct link_map *copy,
                                 struct object *guess)
{
    struct object *object = objects_find(map, guess);
    if ((object && object->startup) || !node_read_name(peephole, copy))
        return object;
    if (object && object_is_node(object, copy))
        return object;
    if (peephole && !node_is_settled(peephole, map, copy))
        return object;
    if (object)
        object_record_end(object, RECORD_UNLOAD);
    object = objects_add(map, copy);
    if (!object)
        return NULL;
    object->startup = walk == WALK_STARTUP;
    object_record_load(object, peephole ? LOAD_FLAG_UNSETTLED : 0, !peephole);
    return object;
}

/* False when the list changed under it, and so proves no absence. */
static bool walk_link_map(enum walk walk, const struct peephole *peephole)
{
    const struct link_map *previous = NULL;
    const struct link_map *map = next_program();
    struct object *guess = objects_first();
    for (unsigned count = 0; map; count++) {
        struct link_map copy = {0};
        if (count == OBJECTS_MAX || !node_read(peephole, map, &copy) || copy.l_prev != previous)
            return false;
        struct object *object = node_visit(walk, peephole, map, &copy, guess);
        if (object) {
            object->last_scan = scan_number;
            guess = object->next;
        }
        if (walk == WALK_STARTUP && map == next_last_at_startup())
            return false;
        previous = map;
        map = copy.l_next;
    }
    return true;
}

static void update_objects(enum walk walk)
{
    struct peephole peephole = {0};
    bool cautious = walk == WALK_CAUTIOUS;
    if (cautious && !peephole_open(&peephole))
        return;
    scan_number++;
    bool complete = walk_link_map(walk, cautious ? &peephole : NULL);
    if (cautious)
        peephole_close(&peephole);
    for (struct object *object = objects_first(); complete && object; object = object->next)
        if (object->loaded && object->last_scan != scan_number &&
            !(cautious && loader_has_finished(object->dynamic, false)))
            object_record_end(object, RECORD_UNLOAD);
}

static void rewrite_objects(enum walk walk)
{
    for (struct object *object = objects_first(); object; object = object->next) {
        if (!object->loaded || object->rewritten)
            continue;
        if (object->startup ||
            (walk == WALK_STEADY && loader_has_finished(object->dynamic, true))) {
            object->rewritten = true;
            slots_rewrite(object, walk == WALK_STEADY);
        }
    }
}

static void scan(enum walk walk, unsigned pauses)
{
    if (!lock_take(pauses))
        return;
    if (twin_role() != ROLE_AUDITOR)
        update_objects(walk);
    rewrite_objects(walk);
    lock_release();
}

void scan_startup(void)
{
    scan(WALK_STARTUP, LOCK_PAUSES);
}

void scan_locked(void)
{
    scan(WALK_STEADY, LOCK_PAUSES);
}

void scan_unlocked(void)
{
    if (twin_role() == ROLE_PRELOAD)
        scan(system_is_single_threaded() ? WALK_STEADY : WALK_CAUTIOUS, LOCK_PAUSES);
}

/* The loader holds its lock around the constructors of a dlopen, but not of the program. */
void scan_before_constructors(const void *caller)
{
    const struct object *object = objects_at(caller);
    if (object && object->startup) {
        if (!object->rewritten)
            scan_startup();
        return;
    }
    attempt_take_unscanned();
    scan_locked();
}
