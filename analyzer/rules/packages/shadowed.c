/* The environment has the right package, and Python imported another copy. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/outcome.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_path.h"
#include "rules/packages/python_rules.h"
#include "rules/packages/python_words.h"
#include "trace/torch.h"

enum {
    MOST_LINES_OF_EFFECT = 3
};

static struct finding *add_shadowed(const struct trace *trace, finding_list *findings,
                                    const struct finding *effect, const struct stray *stray,
                                    const char *stray_label, const char *own_label)
{
    struct finding *finding =
        finding_add_cause(findings, effect, FINDING_PACKAGE_SHADOWED,
                          text_format("%s from %s hides this environment's own %s.", stray_label,
                                      stray_source(stray), own_label));
    finding_because(finding, "Python imported %s.", stray->directory);
    finding_because(finding, "%s", effect->title);
    list_each (line, &effect->because)
        if (effect->cited_loads.count && line_index < MOST_LINES_OF_EFFECT)
            list_push(&finding->because, line);
    fix_stray_package(trace, finding, stray);
    return finding;
}

/* The finding that explains a failed load of the extension, whichever rule made it. */
static const struct finding *trouble_of(const struct pairing *pairing, const finding_list *findings)
{
    const struct finding *worst = findings_about(findings, pairing->extension->location);
    load_list failed = worst ? (load_list){0} : pairing_failed_loads(pairing);
    list_each (finding, findings)
        list_each (cited, &finding->cited_loads)
            if (!worst && cited == list_first(&failed))
                worst = finding;
    return worst && worst->severity != SEVERITY_NOTE ? worst : NULL;
}

static void check_stray_extension(const struct pairing *pairing, finding_list *findings)
{
    const struct extension *extension = pairing->extension;
    if (!extension->hidden || !extension->has_binary)
        return;
    const struct finding *effect = trouble_of(pairing, findings);
    const struct package *own = trace_package(pairing->trace, extension->hidden->package);
    if (!effect || torch_requirement_against(own, pairing->torch->version))
        return;
    struct stray stray = {extension->name, extension->location, extension->place, pairing->package,
                          extension->process};
    struct finding *finding =
        add_shadowed(pairing->trace, findings, effect, &stray, pairing_label(pairing),
                     own ? text_or(own->version, "copy") : "copy");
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

/* An extension that the environment installed for its own torch, and that fails on the stray. */
static const struct finding *trouble_with_extensions(const struct trace *trace,
                                                     const finding_list *findings,
                                                     const struct framework *stray,
                                                     const struct framework *own)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        const struct finding *effect = findings_about(findings, pairing->extension->location);
        if (effect && pairing->torch == stray && pairing->extension->has_binary &&
            text_equal(path_parent(pairing->extension->location), path_parent(own->directory)) &&
            !torch_requirement_against(pairing->package, own->version))
            return effect;
    }
    return NULL;
}

static bool is_request_into(const struct load *load, const char *directory)
{
    return path_is_inside(load->name, directory) || path_is_inside(load->opened, directory) ||
           path_is_inside(load->path, directory);
}

/* The stray does not even import. A library that a path put in its way would break both copies. */
static const struct finding *trouble_importing(const struct trace *trace,
                                               const finding_list *findings,
                                               const struct framework *stray)
{
    const char *path_fault = enum_name(&finding_id_names, FINDING_LIBRARY_SHADOWED);
    list_each (finding, findings)
        list_each (load, &finding->cited_loads)
            if (finding->severity == SEVERITY_ERROR && is_request_into(load, stray->directory))
                return text_equal(finding->id, path_fault) ? NULL : finding;
    const struct python_exception *exception = outcome_exception(trace);
    if (!exception || !text_matches_any(exception->type, "ImportError ModuleNotFoundError") ||
        !text_equal(path_parent(exception->file), stray->directory))
        return NULL;
    struct finding *failure = NEW(struct finding);
    *failure = (struct finding){.severity = SEVERITY_ERROR,
                                .title = "That copy does not import under this Python.",
                                .saw = outcome_exception_text(exception)};
    return failure;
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
    const struct finding *effect = trouble_with_extensions(trace, findings, framework, own);
    if (!effect)
        effect = trouble_importing(trace, findings, framework);
    if (!effect && costs_the_gpu)
        effect = findings_about(findings, framework->directory);
    struct finding dormant = {.title = "It is a CPU build, which matters once a GPU is wanted."};
    if (!effect && !costs_the_gpu)
        return;
    struct stray stray = {framework->name, framework->directory, framework->place,
                          trace_package(trace, framework->package),
                          importing_process(trace, framework)};
    struct finding *finding = add_shadowed(
        trace, findings, effect ? effect : &dormant, &stray,
        text_format("%s%s", costs_the_gpu ? "A CPU build of " : "", framework_label(framework)),
        costs_the_gpu ? text_format("CUDA %s build", own->built_for_cuda) : framework_label(own));
    finding_concerns(finding, framework->directory);
    finding_evidence(finding, "The hidden copy is %s", own->directory);
    if (finding->severity == SEVERITY_NOTE && (effect || trace->run.kind != RUN_COMMAND))
        finding->severity = SEVERITY_WARNING;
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
