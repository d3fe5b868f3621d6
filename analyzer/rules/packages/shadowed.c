/* The environment has the right package, and Python imported another copy. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/impact.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_path.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"
#include "trace/torch.h"

static struct finding *add_shadowed(const struct trace *trace, finding_list *findings,
                                    const struct stray *stray, const char *stray_label,
                                    const char *own_label)
{
    struct finding *finding =
        finding_add_cause(findings, FINDING_PACKAGE_SHADOWED,
                          text_format("%s from %s hides this environment's own %s.", stray_label,
                                      stray_source(stray), own_label));
    finding_because(finding, "Python imported %s.", stray->directory);
    fix_stray_package(trace, finding, stray);
    return finding;
}

static void check_stray_extension(const struct pairing *pairing, finding_list *findings)
{
    const struct extension *extension = pairing->extension;
    if (!extension->hidden || !extension->has_binary)
        return;
    const struct package *own = trace_package(pairing->trace, extension->hidden->package);
    if (torch_requirement_against(own, pairing->torch->version))
        return;
    struct stray stray = {extension->name, extension->location, extension->place, pairing->package,
                          extension->process};
    struct finding *finding = add_shadowed(pairing->trace, findings, &stray, pairing_label(pairing),
                                           own ? text_or(own->version, "copy") : "copy");
    finding_concerns(finding, SUBJECT_FOLDER, extension->location);
    load_list failed = pairing_failed_loads(pairing);
    finding_cite(finding, list_first(&failed));
    finding_evidence(finding, "The hidden copy is %s", extension->hidden->directory);
}

/* The copy that would be imported if this one were gone. */
static const struct framework *hidden_by(const struct trace *trace, const struct framework *stray)
{
    list_each (framework, &trace->frameworks)
        if (!framework->imported && framework->place == PLACE_ENVIRONMENT &&
            text_equal(framework->name, stray->name) &&
            text_equal(framework->environment, stray->environment))
            return framework;
    return NULL;
}

/* The extensions that the environment installed for its own torch, and that ran on the stray. */
static void concern_extensions(const struct trace *trace, struct finding *finding,
                               const struct framework *stray, const struct framework *own)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings)
        if (pairing->torch == stray && pairing->extension->has_binary &&
            text_equal(path_parent(pairing->extension->location), path_parent(own->directory)) &&
            !torch_requirement_against(pairing->package, own->version))
            finding_concerns(finding, SUBJECT_FOLDER, pairing->extension->location);
}

static bool is_request_into(const struct load *load, const char *directory)
{
    return path_is_inside(load->name, directory) || path_is_inside(load->opened, directory) ||
           path_is_inside(load->path, directory);
}

/* The stray does not even import. A library that a path put in its way would break both copies. */
static void concern_import(const struct trace *trace, struct finding *finding,
                           const struct framework *stray)
{
    list_each (load, &trace->loads) {
        if (!load->diagnosis || !is_request_into(load, stray->directory) ||
            load_impact(trace, load) != IMPACT_FATAL)
            continue;
        const struct replay *replay = list_first(&load->diagnosis->replays);
        if (!replay || !replay_drops(replay))
            finding_cite(finding, load);
        return;
    }
    const struct run_error *root = ending_of(trace)->root;
    if (root && text_matches_any(root->type, "ImportError ModuleNotFoundError") &&
        text_equal(path_parent(root->file), stray->directory)) {
        finding->fault.harm = HARM_FATAL;
        finding_because(finding, "That copy does not import under this Python.");
    }
}

static int importing_process(const struct trace *trace, const struct framework *framework)
{
    list_each (python, &trace->pythons)
        if (trace_imported(trace, python->process, framework->name) == framework)
            return python->process;
    return 0;
}

static void check_stray_framework(const struct trace *trace, finding_list *findings,
                                  const struct framework *framework)
{
    const struct framework *own = hidden_by(trace, framework);
    if (!own)
        return;
    bool costs_the_gpu = framework->cpu_only && own->built_for_cuda;
    struct stray stray = {framework->name, framework->directory, framework->place,
                          trace_package(trace, framework->package),
                          importing_process(trace, framework)};
    struct finding *finding = add_shadowed(
        trace, findings, &stray,
        text_format("%s%s", costs_the_gpu ? "A CPU build of " : "", framework_label(framework)),
        costs_the_gpu ? text_format("CUDA %s build", own->built_for_cuda) : framework_label(own));
    if (costs_the_gpu) {
        finding->fault.harm =
            trace->run.kind != RUN_COMMAND || trace->intents.count ? HARM_LATENT : HARM_UNTIDY;
        finding_concerns(finding, SUBJECT_FOLDER, framework->directory);
    }
    concern_extensions(trace, finding, framework, own);
    concern_import(trace, finding, framework);
    finding_evidence(finding, "The hidden copy is %s", own->directory);
}

void rule_package_shadowed(const struct trace *trace, finding_list *findings)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported)
            check_stray_framework(trace, findings, framework);
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings)
        check_stray_extension(pairing, findings);
}
