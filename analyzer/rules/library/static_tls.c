/* A library that needs more static TLS than glibc keeps for those that load late. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "rules/library/failure.h"
#include "rules/rule.h"
#include "words/owners.h"

/* The loader names the library that found no room, which is often a dependency. */
#define MESSAGE_END ": cannot allocate memory in static TLS block"
/* A preload enters every program of the shell. These need only libc, and replace nothing. */
#define SAFE_TO_PRELOAD "libgomp* libGLdispatch*"
/* Six times what jemalloc takes. It comes out of every thread's stack. */
#define MORE_ROOM "glibc.rtld.optional_static_tls=16384"
#define FIRST_GLIBC_WITH_TUNABLE "2.32"

/* On aarch64, libraries that could do without take the added room first. */
static bool can_add_room(const struct run *run, const char *tunables)
{
    return text_equal(run->machine, "x86_64") && run->glibc &&
           version_compare(run->glibc, FIRST_GLIBC_WITH_TUNABLE) >= 0 &&
           !text_contains(tunables, "optional_static_tls");
}

static void fix_room(const struct trace *trace, struct fix *fix, const char *path)
{
    const char *tunables = variables_get(&trace->run.environment, "GLIBC_TUNABLES");
    bool suits_variable = path[0] == '/' && !strpbrk(path, " :");
    if (suits_variable && text_matches_any(path_name(path), SAFE_TO_PRELOAD)) {
        string_list entries = {0};
        list_push(&entries, path);
        fix_path_prepend(fix, "LD_PRELOAD", &entries);
    } else if (can_add_room(&trace->run, tunables)) {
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

void rule_static_tls_full(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_OTHER, IMPACT_DEGRADED);
    list_each (failure, &failures) {
        const struct load *load = failure->load;
        if (!text_contains(load->error, MESSAGE_END))
            continue;
        const char *path = text_before(load->error, MESSAGE_END);
        struct finding *finding =
            finding_add(findings, FINDING_STATIC_TLS_FULL, HARM_REAL,
                        "%s needs more thread-local memory than is left once the program runs.",
                        words_file(trace, path));
        finding_because(finding, "glibc keeps under 2 KB of it for all libraries that load late.");
        if (!text_equal(path_name(load->name), path_name(path)))
            finding_because(finding, "%s brought it in.", words_file(trace, load->name));
        if (trace_owner(trace, path))
            finding->how = text_format("It belongs to %s.", words_owner(trace, path));
        fix_room(trace, &finding->fix, path);
        failure_attach(trace, finding, failure);
    }
}
