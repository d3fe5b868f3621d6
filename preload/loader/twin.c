#include "preload/loader/twin.h"

#include "preload/loader/attempts.h"
#include "preload/loader/next.h"
#include "preload/loader/scan.h"
#include "preload/loader/tls_reserve.h"
#include "preload/python/python.h"
#include "preload/runtime/process.h"
#include "preload/runtime/writer.h"

#include <stdatomic.h>

EXPORTED struct twin cudatrace_twin = {.version = TWIN_VERSION};

/* An auditor has no libc in its namespace, so there its address is NULL. */
extern char **environ __attribute__((weak, visibility("default")));

static _Atomic enum role role;
static struct start_block start_block;

static void preload_start(void)
{
    enum role undecided = ROLE_UNDECIDED;
    if (!atomic_compare_exchange_strong(&role, &undecided, ROLE_IDLE))
        return;
    if (next_first_twin() != &cudatrace_twin || !process_start(environ, false))
        return;
    scan_startup();
    tls_reserve_give_back(environ);
    record_write(RECORD_STARTED, NULL, 0, NULL, 0);
    role = ROLE_PRELOAD;
}

enum role twin_role(void)
{
    if (role == ROLE_UNDECIDED && &environ && environ && !cudatrace_twin.auditor)
        preload_start();
    return role;
}

/* From glibc 2.35, struct r_debug is followed by a link to the next namespace's. */
struct namespace_debug {
    struct r_debug debug;
    const struct namespace_debug *next;
};

static bool is_first_auditor(const struct link_map *program)
{
    const struct namespace_debug *space = NULL;
    for (const struct link_map *map = program->l_next; map && !space; map = map->l_next)
        space = link_map_symbol(map, "_r_debug");
    if (!space || space->debug.r_version < 2)
        return true;
    while ((space = space->next)) {
        const struct link_map *map = space->debug.r_map;
        const struct twin *twin = map ? link_map_symbol(map, TWIN_SYMBOL) : NULL;
        if (twin)
            return twin == &cudatrace_twin;
    }
    return true;
}

struct start_block twin_start_block(void)
{
    return start_block;
}

bool twin_start_auditor(const struct link_map *program)
{
    bool working = is_first_auditor(program) && process_start(start_block.environment, true);
    role = working ? ROLE_AUDITOR : ROLE_IDLE;
    next_set_program(program);
    return working;
}

/* Only glibc passes the arguments, and only glibc has auditors. */
__attribute__((constructor)) static void twin_construct(int count, char **arguments,
                                                        char **environment)
{
    (void)count;
    if (!&environ)
        start_block = (struct start_block){arguments, environment};
    else if (twin_role() == ROLE_PRELOAD)
        python_attach_before_main();
}

__attribute__((destructor)) static void twin_destruct(void)
{
    if (role != ROLE_PRELOAD)
        return;
    attempt_take_unscanned();
    scan_unlocked(NULL);
}
