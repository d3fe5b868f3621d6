#include "rules/verdict.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"

enum {
    MOST_FAILED_LOADS_SHOWN = 3
};

static const char *ending(const struct trace *trace)
{
    const char *symptom = ending_symptom(trace);
    return symptom ? symptom : text_format("exit status %" PRId64, trace->run.exit_code.value);
}

/* The latest are the nearest to the failure. Known probes are left out. */
static void add_failed_loads(const struct trace *trace, string_list *evidence)
{
    struct map seen = {0};
    size_t shown = 0;
    for (size_t left = trace->loads.count; left > 0 && shown < MOST_FAILED_LOADS_SHOWN; left--) {
        const struct load *load = trace->loads.items[left - 1];
        if (!load->diagnosis || load_impact(trace, load) == IMPACT_NONE ||
            library_is_of_driver(load->name) || !map_add(&seen, path_name(load->name)))
            continue;
        list_push(evidence, text_format("Did not load, which may be harmless: %s",
                                        text_or(load->error, load->name)));
        shown++;
    }
}

static string_list unexplained_evidence(const struct trace *trace)
{
    string_list evidence = {0};
    add_failed_loads(trace, &evidence);
    if (!evidence.count)
        list_push(&evidence, "No load failed, apart from the usual optional ones.");
    const struct build_tools *tools = trace->build_tools;
    if (tools && tools->compiled)
        list_push(&evidence,
                  text_format("The build ran %s (CUDA %s) on %s.", tools->nvcc_run,
                              text_or(tools->nvcc_run_version, "unknown"), tools->compiled));
    const struct load *last = list_last(&trace->loads);
    if (last && !last->failed && last->path && !ending_of(trace)->exception)
        list_push(&evidence, text_format("The last library to load was %s.", last->path));
    return evidence;
}

struct verdict rules_verdict(const struct trace *trace, const finding_list *findings)
{
    const struct finding *first = list_first(findings);
    enum severity worst = first ? first->severity : SEVERITY_NOTE;
    bool failed = ending_of(trace)->failed;
    if (first && (worst == SEVERITY_ERROR || (worst == SEVERITY_WARNING && !failed)))
        return (struct verdict){.kind = VERDICT_FOUND, .sentence = first->title};
    if (!failed)
        return (struct verdict){.kind = VERDICT_HEALTHY, .sentence = "No problems."};
    if (!ending_of(trace)->mystery && ending_of(trace)->root)
        return (struct verdict){
            .kind = VERDICT_UNRELATED,
            .sentence = worst == SEVERITY_NOTE
                            ? "The libraries are fine: the program failed for a reason of its own."
                            : "The program failed for a reason of its own, not for a library's.",
            .saw = ending(trace),
        };
    return (struct verdict){
        .kind = VERDICT_UNEXPLAINED,
        .sentence = "The program failed, and no known cause matches.",
        .saw = ending(trace),
        .evidence = unexplained_evidence(trace),
    };
}
