/* A framework that was built without CUDA. That is a fault only where a GPU was wanted. */
#include "rules/driver/context.h"

/* How libraries on top of a framework say that they need one. */
#define WANTS_GPU_MESSAGES "*[Rr]equire* *[Nn]eed* *[Nn]o?GPU* *[Nn]o?CUDA* *available* *not?found*"

struct wish {
    const struct intent *intent;
    const struct run_error *error;
    enum harm harm;
    bool is_denied;
    bool is_known; /* there is some sign that a GPU was of interest */
};

static bool gpu_is_turned_off(const struct trace *trace, const struct framework_kind *kind)
{

    const char *own = maybe(kind, cpu_variable);
    return visible_devices_are_none(trace_variable(trace, 0, "CUDA_VISIBLE_DEVICES")) ||
           (own && text_equal(trace_variable(trace, 0, own), "cpu"));
}

/* The program's own check, such as `assert torch.cuda.is_available()`, has ended it. */
static bool is_own_refusal(const struct run_error *error, const struct intent *intent)
{
    bool is_assertion =
        text_starts_with(intent->phrase, "assert") && text_equal(error->type, "AssertionError");
    return !error->is_about_data &&
           text_equal(path_name(error->file), path_name(text_or(intent->file, "<string>"))) &&
           (is_assertion || error_holds(error, "cuda") || error_holds(error, "gpu"));
}

/* It asked whether there is a GPU, or some library says that it needs one, and then it failed.
 * Where other code looked for CUDA, the want may be that code's. */
static bool failed_for_want_of_gpu(const struct trace *trace, bool asks)
{
    const struct run_error *error = ending_of(trace)->root;
    if (!ending_of(trace)->may_be_for_gpu ||
        any_of(load, trace->loads, library_component(load->name)))
        return false;
    return !error || error->kind < ERROR_OWN
               ? asks
               : !error->is_about_data && text_matches_any(error->message, WANTS_GPU_MESSAGES);
}

static struct wish wish_for_gpu(const struct trace *trace, const char *name)
{
    const struct ending *ending = ending_of(trace);
    const struct framework_kind *kind = framework_kind_named(name);
    struct wish wish = {
        .intent = best_of(each, trace->intents,
                          text_equal(each->framework, name) && each->kind <= INTENT_DEMANDS_GPU
                              ? 1 + each->kind
                              : 0),
        .error = first_of(each, ending->errors, framework_kind_refuses(kind, each->message))};
    bool has_gpu = ending->has_gpu && !gpu_is_turned_off(trace, kind);
    bool is_checkup = trace->run.kind == RUN_DOCTOR;
    bool none_has_cuda = !any_of(each, trace->frameworks, each->imported && each->built_for_cuda);
    bool asks = wish.intent && wish.intent->kind != INTENT_MENTIONS_GPU;
    if (!wish.error && asks && ending->root && is_own_refusal(ending->root, wish.intent))
        wish.error = ending->root;
    /* Another error may have come before the program got as far as asking. */
    bool has_asked = asks && maybe(ending->root, kind) < ERROR_OWN;
    wish.is_denied =
        (has_gpu && has_asked) || (none_has_cuda && failed_for_want_of_gpu(trace, asks));
    if (has_asked && wish.intent->kind == INTENT_DEMANDS_GPU)
        wish.harm = HARM_REAL;
    else if (has_gpu && is_checkup && none_has_cuda)
        wish.harm = HARM_LATENT;
    wish.is_known =
        wish.error || wish.is_denied || wish.intent || ((has_gpu || is_checkup) && none_has_cuda);
    return wish;
}

static const char *history_of(const struct trace *trace, const struct framework *framework,
                              const struct package *package)
{
    if (!text_equal(framework->name, "torch"))
        return maybe(framework_kind_named(framework->name), why_cpu_only);
    list_each (pin, &trace->packages)
        if (package && text_equal(pin->root, package->root) &&
            text_matches_any(pin->name, CONDA_CPU_PINS))
            return text_format("The package %s makes conda choose CPU builds.", pin->name);
    if (package && package_is_conda(package))
        return text_format("conda chose the build %s, as it does on a machine with no NVIDIA "
                           "driver, such as a login node, unless CONDA_OVERRIDE_CUDA is set.",
                           text_or(package->build, "for the CPU"));
    if (text_contains(framework->version, "+cpu") &&
        torch_pypi_cuda(framework->version, trace->run.machine))
        return "It came from PyTorch's index of +cpu wheels, and pip takes it to satisfy any "
               "later request for torch.";
    bool is_arms = text_equal(trace->run.machine, "aarch64") && package_is_wheel(package);
    return is_arms ? "PyPI's wheel of this torch for aarch64 has no CUDA." : NULL;
}

/* Whoever installed the GPU wheel wanted it, and the CPU wheel has overwritten it. */
static const struct package *overwritten_gpu_wheel(const struct package *package)
{
    const struct package *twin =
        package ? graph_package(package->seen_from, text_format("%s-gpu", package->name)) : NULL;
    return twin && package_is_wheel(twin) && text_equal(twin->root, package->root) ? twin : NULL;
}

RULE(rule_cpu_only_framework, framework, trace->frameworks)
{
    if (!framework->imported || !framework->cpu_only)
        return;
    struct wish wish = wish_for_gpu(trace, framework->name);
    const struct package *package = trace_package(trace, framework->package);
    const struct package *twin = overwritten_gpu_wheel(package);
    if (twin)
        finding_add(finding, FINDING_LIBRARY_OVERWRITTEN,
                    wish.harm == HARM_NONE ? HARM_LATENT : wish.harm,
                    "%s, a CPU build, has overwritten %s.", framework_label(framework),
                    package_label(twin));
    else if (wish.is_known)
        finding_add(finding, FINDING_CPU_ONLY_FRAMEWORK, wish.harm,
                    "%s is a CPU build, so it cannot use a GPU.", framework_label(framework));
    else
        return;
    finding->fault.error = wish.error;
    finding->fault.denies_gpu = wish.is_denied;
    finding_because(finding, "The copy that was imported, %s, has no CUDA support.",
                    framework->directory);
    const struct intent *intent = wish.error ? NULL : wish.intent;
    if (intent)
        finding_because(finding, "The program %s a GPU, going by %s (%s).",
                        intent->kind == INTENT_MENTIONS_GPU ? "may want" : "asks for",
                        intent->file ? text_format("line %d of %s", intent->line, intent->file)
                                     : "its code",
                        intent->phrase);
    finding->how = twin ? "The two install into one folder, and the CPU one came last."
                        : history_of(trace, framework, package);
    finding->innocent = "the driver and nvcc, which a CPU build never looks at";
    finding_concerns(finding, SUBJECT_FOLDER, framework->directory);
    finding_concerns(finding, SUBJECT_PACKAGE, framework->package);
    finding_concerns(finding, SUBJECT_PACKAGE, maybe(twin, record));
    if (text_equal(framework->name, "torch"))
        fix_replace_torch(&finding->fix, framework, trace);
    fix_cuda_wheel(&finding->fix, framework);
    if (!finding_is_note(finding) && trace->gpu_host && !ending_of(trace)->has_gpu)
        finding->fix.advice = "Install a CUDA build, and run it where there is an NVIDIA GPU: this "
                              "machine shows none.";
}
