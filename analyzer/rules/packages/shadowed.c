/* The environment has the right package, and Python imported another copy. */
#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_path.h"
#include "words/packages.h"

static const char *label_of(const struct import *import)
{
    return import->framework ? framework_label(import->framework)
           : import->package ? package_label(import->package)
                             : path_name(import->location);
}

static const char *source_of(const struct import *stray)
{
    if (stray->place == PLACE_USER_SITE)
        return "your user site";
    return stray->place == PLACE_PYTHONPATH ? "PYTHONPATH" : path_parent(stray->location);
}

/* The user's own datasets.py or evaluate/ may be meant, and lack a module as any of their files
 * may. */
static bool lacks_another_module(const struct trace *trace, const struct import *stray)
{
    const struct run_error *root = ending_of(trace)->root;
    struct miss miss = miss_parse(root ? root->message : NULL);
    return miss.module &&
           !text_equal(text_or(text_before(miss.module, "."), miss.module), stray->name);
}

/* A library that a path put in its way would break both copies. */
static void concern_failed_load(const struct trace *trace, struct finding *finding,
                                const struct import *stray)
{
    list_each (load, &trace->loads) {
        bool is_its = path_is_inside(load->name, stray->location) ||
                      path_is_inside(load->opened, stray->location) ||
                      path_is_inside(load->path, stray->location);
        if (!load->diagnosis || !is_its || load_impact(trace, load) != IMPACT_FATAL)
            continue;
        const struct replay *replay = list_first(&load->diagnosis->replays);
        finding_cite(finding, replay && replay_drops(replay) ? NULL : load);
        return;
    }
    if (failed_to_load(trace, NULL, stray->location) &&
        (stray->package || stray->framework || !lacks_another_module(trace, stray))) {
        finding->fault.harm = HARM_UNTIDY;
        finding_concerns(finding, SUBJECT_FOLDER, stray->location);
    }
}

/* False for a stray extension that is no worse than the environment's own, or is only its source.
 */
static bool concern_extensions(const struct trace *trace, struct finding *finding,
                               const struct import *stray, const struct import *own)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        const struct extension *extension = pairing->extension;
        if (text_equal(extension->location, stray->location)) {
            if (!extension->has_binary ||
                torch_need_against(trace, own->package, pairing->torch->version))
                return false;
            finding_cite(finding, list_first(&pairing->failed));
        }
        /* One that the environment installed for its own torch, and that ran on the stray. */
        if (pairing->torch == stray->framework && own->framework && extension->has_binary &&
            text_equal(path_parent(extension->location), path_parent(own->location)) &&
            !torch_need_against(trace, pairing->package, own->framework->version))
            finding_concerns(finding, SUBJECT_FOLDER, extension->location);
    }
    return true;
}

static void check_import(const struct trace *trace, finding_list *findings,
                         const struct import *stray, const struct import *own)
{
    bool costs_the_gpu = stray->framework && stray->framework->cpu_only && own->framework &&
                         own->framework->built_for_cuda;
    struct finding *finding = finding_add_cause(
        findings, FINDING_PACKAGE_SHADOWED,
        text_format("%s%s from %s hides this environment's own %s.",
                    costs_the_gpu ? "A CPU build of " : "", label_of(stray), source_of(stray),
                    costs_the_gpu ? text_format("CUDA %s build", own->framework->built_for_cuda)
                                  : label_of(own)));
    if (!concern_extensions(trace, finding, stray, own)) {
        findings->count--;
        return;
    }
    finding_evidence(finding, "Python imported %s, and the hidden copy is %s", stray->location,
                     own->location);
    concern_failed_load(trace, finding, stray);
    finding_concerns_dependents(trace, finding, stray->package, own->package);
    if (costs_the_gpu)
        finding->fault.harm =
            trace->run.kind != RUN_COMMAND || trace->intents.count ? HARM_LATENT : HARM_UNTIDY;
    /* A framework is the subject of faults that any copy would have. */
    if (costs_the_gpu || !stray->framework)
        finding_concerns(finding, SUBJECT_FOLDER, stray->location);
    if (!stray->framework && stray->package)
        finding_concerns(finding, SUBJECT_PACKAGE, stray->package->record);
    /* A script of the user's that has a package's name has none of its contents. */
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        const char *missed = miss_whole(miss_parse(error->message));
        if (text_starts_with(missed, text_format("%s.", stray->name)) &&
            ((!stray->package && text_ends_with(stray->location, ".py")) ||
             (own->package && strings_contain(&own->package->lists_missed, missed))))
            finding_explains(finding, error);
    }
    if (finding->fault.error && finding->fault.harm == HARM_NONE)
        finding->fault.harm = HARM_UNTIDY;
    fix_stray_package(trace, finding, stray);
}

void rule_package_shadowed(const struct trace *trace, finding_list *findings)
{
    import_list imports = imports_of(trace);
    list_each (import, &imports) {
        struct import own = import_hidden(trace, import);
        if (own.location)
            check_import(trace, findings, import, &own);
    }
}
