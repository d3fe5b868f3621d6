/* dl_iterate_phdr is never used: a fork strands its lock, and a Python callback can hold that
 * lock while it waits for the GIL. */
#include "preload/loader/scan.h"

#include "preload/loader/attempts.h"
#include "preload/loader/initializers.h"
#include "preload/loader/next.h"
#include "preload/loader/objects.h"
#include "preload/loader/slots.h"
#include "preload/runtime/strings.h"

#include <stdatomic.h>
#include <time.h>

enum {
    OBJECTS_MAX = 1 << 16, /* ends a walk through freed memory */
    LOCK_PAUSE_NS = 100 * 1000,
    LOCK_PAUSES = 50 * 1000, /* a signal handler may be waiting for its own thread */
};

enum walk_kind {
    WALK_STARTUP,  /* only what can never be unloaded */
    WALK_STEADY,   /* nothing can change meanwhile */
    WALK_CAUTIOUS, /* anything can be freed meanwhile, so it is read through the peephole */
};

struct walk {
    enum walk_kind kind;
    const void *handle;
    struct peephole peephole;
};

/* The holder's pid, so that a child sees that the holder did not survive the fork. */
static _Atomic uint32_t lock_holder;
static unsigned scan_number;

static bool lock_take(void)
{
    uint32_t pid = system_pid();
    for (unsigned pauses = 0; pauses < LOCK_PAUSES; pauses++) {
        if (atomic_exchange(&lock_holder, pid) != pid)
            return true;
        struct timespec pause = {.tv_nsec = LOCK_PAUSE_NS};
        SYSTEM_CALL(SYS_nanosleep, &pause);
    }
    return false;
}

static bool node_read(const struct walk *walk, const struct link_map *map, struct link_map *copy)
{
    if (walk->kind == WALK_CAUTIOUS)
        return peephole_read(&walk->peephole, copy, map, sizeof *copy);
    *copy = *map;
    return true;
}

static bool node_read_name(const struct walk *walk, struct link_map *copy)
{
    static char name[PATH_MAX];

    if (!copy->l_name)
        copy->l_name = "";
    if (walk->kind != WALK_CAUTIOUS)
        return true;
    const char *original = copy->l_name;
    copy->l_name = name;
    return peephole_read_string(&walk->peephole, name, sizeof name, original);
}

static bool object_is_node(const struct object *object, const struct link_map *copy)
{
    return object->base == copy->l_addr && object->dynamic == copy->l_ld &&
           string_equals(object->name, copy->l_name);
}

/* Its dlopen has succeeded, and it was not freed while it was being read. */
static bool node_is_settled(const struct walk *walk, const struct link_map *map,
                            const struct link_map *copy)
{
    struct link_map before = {0};
    return loader_has_finished(copy->l_ld, map == walk->handle || !attempts_may_be_running()) &&
           string_contains(copy->l_name, "/") && node_read(walk, copy->l_prev, &before) &&
           before.l_next == map;
}

static struct object *node_visit(const struct walk *walk, const struct link_map *map,
                                 struct link_map *copy, struct object *guess)
{
    struct object *object = objects_find(map, guess);
    if ((object && object->startup) || !node_read_name(walk, copy))
        return object;
    if (object && object_is_node(object, copy))
        return object;
    if (walk->kind == WALK_CAUTIOUS && !node_is_settled(walk, map, copy))
        return object;
    if (object)
        object_record_end(object, RECORD_UNLOAD);
    object = objects_add(map, copy);
    if (!object)
        return NULL;
    object->startup = walk->kind == WALK_STARTUP;
    object_record_load(object, walk->kind != WALK_CAUTIOUS);
    return object;
}

/* False when it did not reach the end, and so proves no absence. */
static bool walk_link_map(const struct walk *walk)
{
    const struct link_map *previous = NULL;
    const struct link_map *map = next_program();
    struct object *guess = objects_first();
    for (unsigned count = 0; map; count++) {
        struct link_map copy = {0};
        if (count == OBJECTS_MAX || !node_read(walk, map, &copy) || copy.l_prev != previous)
            return false;
        struct object *object = node_visit(walk, map, &copy, guess);
        if (object) {
            object->last_scan = scan_number;
            guess = object->next;
        }
        if (walk->kind == WALK_STARTUP && map == next_last_at_startup())
            return false;
        previous = map;
        map = copy.l_next;
    }
    return true;
}

static void update_objects(struct walk *walk)
{
    bool cautious = walk->kind == WALK_CAUTIOUS;
    if (cautious && !peephole_open(&walk->peephole))
        return;
    scan_number++;
    bool complete = walk_link_map(walk);
    if (cautious)
        peephole_close(&walk->peephole);
    for (struct object *object = objects_first(); complete && object; object = object->next)
        if (object->loaded && object->last_scan != scan_number &&
            !(cautious && loader_has_finished(object->dynamic, false)))
            object_record_end(object, RECORD_UNLOAD);
}

static void rewrite_objects(bool steady)
{
    for (struct object *object = objects_first(); object; object = object->next) {
        if (!object->loaded || object->rewritten)
            continue;
        if (object->startup || (steady && loader_has_finished(object->dynamic, true))) {
            object->rewritten = true;
            slots_rewrite(object, steady);
        }
    }
}

static void scan(enum walk_kind kind, const void *handle)
{
    if (!lock_take())
        return;
    if (twin_role() != ROLE_AUDITOR)
        update_objects(&(struct walk){.kind = kind, .handle = handle});
    rewrite_objects(kind == WALK_STEADY);
    lock_holder = 0;
}

void scan_startup(void)
{
    scan(WALK_STARTUP, NULL);
}

void scan_locked(void)
{
    scan(WALK_STEADY, NULL);
}

void scan_unlocked(const void *handle)
{
    if (twin_role() == ROLE_PRELOAD)
        scan(system_is_single_threaded() ? WALK_STEADY : WALK_CAUTIOUS, handle);
}

/* The loader holds its lock around the constructors of a dlopen, but not of the program. */
void scan_before_constructors(const void *caller)
{
    const struct object *object = objects_at(caller);
    if (object && object->startup)
        return;
    attempt_take_unscanned();
    scan_locked();
    initializers_watch(caller);
}
