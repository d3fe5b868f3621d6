#include "preload/loader/audit.h"

#include "preload/loader/attempts.h"
#include "preload/loader/objects.h"
#include "preload/loader/scan.h"
#include "preload/loader/static_tls.h"
#include "preload/loader/tls_reserve.h"
#include "preload/loader/trail.h"
#include "preload/loader/twin.h"
#include "preload/python/python.h"
#include "preload/runtime/writer.h"

enum {
    AUDIT_VERSION = 2
};

/* Every callback here comes under the loader's lock. */
static bool trusted;
static bool working;
static bool started;
static bool adding; /* the object asked for is mapped, and its dependencies are being found */
static bool has_twin;
static _Atomic int closing;

void audit_count_closing(int change)
{
    closing += change;
}

bool audit_is_working(void)
{
    return working;
}

bool audit_has_started(void)
{
    return started;
}

bool audit_runs_alone(void)
{
    return started && !has_twin;
}

/* Cookies are link maps, as the loader presets them: some are never passed to la_objopen. */
static struct object *cookie_object(const uintptr_t *cookie)
{
    return working ? objects_find((const struct link_map *)*cookie, NULL) : NULL;
}

/* A child on an older glibc inherits LD_AUDIT, where auditing is slow and unsafe. Declining, with
 * 0, crashes 2.17: so accept, and leave the work to the preloaded copy. */
EXPORTED unsigned la_version(unsigned version)
{
    trusted = version >= AUDIT_VERSION;
    return version < AUDIT_VERSION ? version : AUDIT_VERSION;
}

static enum search_stage search_stage(unsigned flag)
{
    switch (flag) {
    case LA_SER_ORIG:
        return SEARCH_NAME;
    case LA_SER_LIBPATH:
        return SEARCH_LD_LIBRARY_PATH;
    case LA_SER_RUNPATH:
        return SEARCH_RPATH_OR_RUNPATH;
    case LA_SER_CONFIG:
        return SEARCH_LD_SO_CACHE;
    default:
        return SEARCH_DEFAULT_PATH;
    }
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    if (!working || attempt_is_repeat())
        return (char *)name;
    struct record_search body = {.stage = search_stage(flag), .dependency = adding};
    if (body.stage != SEARCH_NAME) {
        body.identity = system_path_identity(name);
        trail_add(body, name);
        return (char *)name;
    }
    const struct object *requester = cookie_object(cookie);
    body.identity = attempt_path_identity(name, requester ? object_origin(requester) : "");
    trail_begin();
    record_write(RECORD_SEARCH, &body, sizeof body,
                 RECORD_STRINGS(name, requester ? requester->path : ""));
    return (char *)name;
}

static void adopt_twin(const struct object *object)
{
    struct twin *twin = has_twin ? NULL : object_symbol(object, TWIN_SYMBOL);
    if (!twin)
        return;
    has_twin = true;
    if (twin->version == TWIN_VERSION)
        twin->auditor = call_handle;
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    *cookie = (uintptr_t)map;
    if (trusted && twin_role() == ROLE_UNDECIDED && space == LM_ID_BASE && !map->l_prev)
        working = twin_start_auditor(map);
    struct object *object = working ? objects_add(map, map) : NULL;
    if (!object)
        return 0;
    adding = true;
    object->startup = !started;
    object_record_load(object, true);
    if (object->startup) {
        static_tls_make_room(object, twin_start_block());
        adopt_twin(object);
    }
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    if (!working || flag == LA_ACT_ADD)
        return;
    if (!started && cookie_object(cookie) != objects_first())
        return;
    adding = false;
    if (!started) {
        started = true;
        record_write(RECORD_STARTED, NULL, 0, NULL, 0);
        scan_startup();
        tls_reserve_give_back(twin_start_block().environment);
    }
}

EXPORTED void la_preinit(uintptr_t *cookie)
{
    if (cookie_object(cookie))
        python_attach_before_main();
}

EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    struct object *object = cookie_object(cookie);
    if (!object || object->startup)
        return 0;
    /* Where the loader cannot say, an object that reached its constructors was rewritten. */
    if (!loader_has_finished(object->dynamic, object->rewritten || closing > 0))
        object_record_end(object, RECORD_LOAD_UNDONE);
    else if (closing > 0)
        object_record_end(object, RECORD_UNLOAD);
    else
        object->loaded = false;
    return 0;
}
