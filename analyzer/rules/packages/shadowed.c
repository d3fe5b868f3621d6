/* The environment has the right package, and Python imported another copy. */
#include "rules/packages/extension.h"

static const char *label_of(const struct import *import)
{
    return import->framework ? framework_label(import->framework)
           : import->package ? package_label(import->package)
                             : path_name(import->location);
}

static void concern_failed_load(const struct trace *trace, struct finding *finding,
                                const struct import *stray)
{
    const char *location = stray->location;
    struct load *fatal = first_of(load, trace->loads,
                                  load->diagnosis &&
                                      (path_is_inside(load->name, location) ||
                                       path_is_inside(load->opened, location) ||
                                       path_is_inside(load->path, location)) &&
                                      load_impact(trace, load) == IMPACT_FATAL);
    /* The user's own datasets.py may be meant, and lack a module as any of their files may. */
    const char *missed = ending_of(trace)->root ? ending_of(trace)->root->miss.module : NULL;
    bool lacks_another =
        missed && !text_equal(text_or(text_before(missed, "."), missed), stray->name);
    if (fatal) {
        /* A library that a path put in its way would break both copies. */
        const struct replay *replay = list_first(&fatal->diagnosis->replays);
        finding_cite(finding, replay && replay_drops(replay) ? NULL : fatal);
    } else if (failed_to_load(trace, NULL, location) &&
               (stray->package || stray->framework || !lacks_another)) {
        finding->fault.harm = HARM_UNTIDY;
        finding_concerns(finding, SUBJECT_FOLDER, location);
    }
}

/* One that the environment installed for its own torch, and that ran on the stray. */
static bool is_stranded(const struct trace *trace, const struct pairing *pairing,
                        const struct import *stray, const struct import *own)
{
    return pairing->torch == stray->framework && own->framework && pairing->extension->has_binary &&
           text_equal(path_parent(pairing->extension->location), path_parent(own->location)) &&
           !torch_need_against(trace, pairing->package, own->framework->version);
}

/* A script of the user's that has a package's name has none of its contents. */
static bool misses_hidden_part(const struct run_error *error, const struct import *stray,
                               const struct import *own)
{
    const char *missed = miss_whole(error->miss);
    return text_starts_with(missed, text_format("%s.", stray->name)) &&
           ((!stray->package && text_ends_with(stray->location, ".py")) ||
            (own->package && strings_contain(&own->package->lists_missed, missed)));
}

RULE(rule_package_shadowed, stray, imports_of(trace))
{
    struct import own = import_hidden(trace, stray);
    pairing_list pairings = own.location ? pairings_of(trace) : (pairing_list){0};
    const struct pairing *itself =
        first_of(each, pairings, text_equal(each->extension->location, stray->location));
    /* A stray extension may be only the source of the environment's own, or no worse than that. */
    if (!own.location ||
        (itself && (!itself->extension->has_binary ||
                    torch_need_against(trace, own.package, itself->torch->version))))
        return;
    const char *lost_cuda =
        maybe(stray->framework, cpu_only) ? maybe(own.framework, built_for_cuda) : NULL;
    const char *source = stray->place == PLACE_USER_SITE    ? "your user site"
                         : stray->place == PLACE_PYTHONPATH ? "PYTHONPATH"
                                                            : path_parent(stray->location);
    finding_add(finding, FINDING_PACKAGE_SHADOWED, HARM_NONE,
                "%s%s from %s hides this environment's own %s.", lost_cuda ? "A CPU build of " : "",
                label_of(stray), source,
                lost_cuda ? text_format("CUDA %s build", lost_cuda) : label_of(&own));
    finding->is_cause = true;
    finding_cite(finding, itself ? list_first(&itself->failed) : NULL);
    list_each (pairing, &pairings)
        if (is_stranded(trace, pairing, stray, &own))
            finding_concerns(finding, SUBJECT_FOLDER, pairing->extension->location);
    finding_evidence(finding, "Python imported %s, and the hidden copy is %s", stray->location,
                     own.location);
    concern_failed_load(trace, finding, stray);
    finding_concerns_dependents(finding, stray->package, own.package);
    /* A framework is the subject of faults that any copy would have. */
    finding_concerns(finding, SUBJECT_FOLDER,
                     lost_cuda || !stray->framework ? stray->location : NULL);
    finding_concerns(finding, SUBJECT_PACKAGE,
                     stray->framework ? NULL : maybe(stray->package, record));
    list_each (error, &ending_of(trace)->program_errors)
        if (misses_hidden_part(error, stray, &own))
            finding_explains(finding, error);
    if (lost_cuda && (trace->run.kind != RUN_COMMAND || trace->intents.count))
        finding->fault.harm = HARM_LATENT;
    else if (lost_cuda || finding->fault.error)
        finding->fault.harm = HARM_UNTIDY;
    fix_stray_package(finding, stray);
}
