/* A library that needs more static TLS than glibc keeps for those that load late. */
#include "rules/library/failure.h"

/* The loader names the library that found no room, which is often a dependency. */
#define MESSAGE_END ": cannot allocate memory in static TLS block"
/* A preload enters every program of the shell. These need only libc, and replace nothing. */
#define SAFE_TO_PRELOAD "libgomp* libGLdispatch*"
/* Six times what jemalloc takes. It comes out of every thread's stack. */
#define MORE_ROOM "glibc.rtld.optional_static_tls=16384"
#define FIRST_GLIBC_WITH_TUNABLE "2.32"

static void fix_room(struct fix *fix, const struct run *run, const char *path)
{
    const char *tunables = variables_get(&run->environment, "GLIBC_TUNABLES");
    /* On aarch64, libraries that could do without take the added room first. */
    bool can_add_room = text_equal(run->machine, "x86_64") &&
                        version_compare(run->glibc, FIRST_GLIBC_WITH_TUNABLE) >= 0 &&
                        !text_contains(tunables, "optional_static_tls");
    if (path[0] == '/' && !strpbrk(path, " :") &&
        text_matches_any(path_name(path), SAFE_TO_PRELOAD)) {
        fix_path_prepend(fix, "LD_PRELOAD", path);
    } else if (can_add_room) {
        fix_set_variable(fix, "GLIBC_TUNABLES",
                         tunables ? text_format("%s:" MORE_ROOM, tunables) : MORE_ROOM);
        fix_advise(fix,
                   "Give it more room. Failing that, run this one command with %s in LD_PRELOAD.",
                   path_name(path));
    } else {
        fix_advise(fix, "Import it before the others, or start the program with LD_PRELOAD=%s.",
                   path);
    }
}

RULE(rule_static_tls_full, failure, failures_with(trace, FAULT_OTHER, IMPACT_DEGRADED))
{
    const char *path = text_before(failure->load->error, MESSAGE_END), *asked = failure->load->name;
    if (!path)
        return;
    finding_add(finding, FINDING_STATIC_TLS_FULL, HARM_REAL,
                "%s needs more thread-local memory than is left once the program runs.",
                words_file(trace, path));
    finding_because(finding, "glibc keeps under 2 KB of it for all libraries that load late.");
    if (!text_equal(path_name(asked), path_name(path)))
        finding_because(finding, "%s brought it in.", words_file(trace, asked));
    if (trace_owner(trace, path))
        finding->how = text_format("It belongs to %s.", words_owner(trace, path));
    fix_room(&finding->fix, &trace->run, path);
    failure_attach(finding, failure);
}
