/* A framework that was built without CUDA. That is a fault only where a GPU was wanted. */
#include "base/path.h"
#include "base/text.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "knowledge/components.h"
#include "rules/rule.h"
#include "words/packages.h"

/* How libraries on top of a framework say that they need one. */
#define WANTS_GPU_MESSAGES "*[Rr]equire* *[Nn]eed* *[Nn]o?GPU* *[Nn]o?CUDA* *available* *not?found*"

struct wish {
    bool is_known; /* there is some sign that a GPU was of interest */
    enum harm harm;
    bool is_denied;
    const struct run_error *error;
    const struct intent *intent;
};

static const struct intent *strongest_intent(const struct trace *trace, const char *framework)
{
    const struct intent *strongest = NULL;
    list_each (intent, &trace->intents)
        if (text_equal(intent->framework, framework) && intent->kind <= INTENT_DEMANDS_GPU &&
            (!strongest || intent->kind > strongest->kind))
            strongest = intent;
    return strongest;
}

static bool gpu_is_turned_off(const struct trace *trace, const char *framework)
{
    const struct framework_kind *kind = framework_kind_named(framework);
    const char *visible = trace_variable(trace, 0, "CUDA_VISIBLE_DEVICES");
    return text_equal(visible, "") || text_equal(visible, "-1") ||
           (kind && kind->cpu_variable &&
            text_equal(trace_variable(trace, 0, kind->cpu_variable), "cpu"));
}

static bool any_framework_has_cuda(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && framework->built_for_cuda)
            return true;
    return false;
}

/* The program's own check, such as `assert torch.cuda.is_available()`, has ended it. */
static const struct run_error *own_refusal(const struct trace *trace, const struct intent *intent)
{
    const struct run_error *error = ending_of(trace)->root;
    if (!error || error_is_about_data(error) ||
        !text_equal(path_name(error->file), path_name(text_or(intent->file, "<string>"))))
        return NULL;
    bool is_assertion =
        text_starts_with(intent->phrase, "assert") && text_equal(error->type, "AssertionError");
    return is_assertion || error_holds(error, "cuda") || error_holds(error, "gpu") ? error : NULL;
}

/* It asked whether there is a GPU, or some library says that it needs one, and then it failed.
 * Where other code looked for CUDA, the want may be that code's. */
static bool failed_for_want_of_gpu(const struct trace *trace, enum intent_kind kind)
{
    if (!ending_of(trace)->may_be_for_gpu || any_framework_has_cuda(trace))
        return false;
    list_each (load, &trace->loads)
        if (library_component(load->name))
            return false;
    const struct run_error *error = ending_of(trace)->root;
    if (!error || error->kind < ERROR_OWN)
        return kind != INTENT_MENTIONS_GPU;
    return !error_is_about_data(error) && text_matches_any(error->message, WANTS_GPU_MESSAGES);
}

static struct wish wish_for_gpu(const struct trace *trace, const char *framework)
{
    struct wish wish = {.intent = strongest_intent(trace, framework)};
    const struct ending *ending = ending_of(trace);
    list_each (error, &ending->errors)
        if (!wish.error && framework_kind_refuses(framework_kind_named(framework), error->message))
            wish.error = error;
    bool has_gpu = ending->has_gpu && !gpu_is_turned_off(trace, framework);
    enum intent_kind kind = wish.intent ? wish.intent->kind : INTENT_MENTIONS_GPU;
    if (!wish.error && kind != INTENT_MENTIONS_GPU)
        wish.error = own_refusal(trace, wish.intent);
    /* Another error may have come before the program got as far as asking. */
    bool has_asked =
        kind != INTENT_MENTIONS_GPU && !(ending->root && ending->root->kind >= ERROR_OWN);
    wish.is_denied = (has_gpu && has_asked) || failed_for_want_of_gpu(trace, kind);
    if (kind == INTENT_DEMANDS_GPU && has_asked)
        wish.harm = HARM_REAL;
    else if (has_gpu && trace->run.kind == RUN_DOCTOR && !any_framework_has_cuda(trace))
        wish.harm = HARM_LATENT;
    wish.is_known = wish.error || wish.is_denied || wish.intent ||
                    ((has_gpu || trace->run.kind == RUN_DOCTOR) && !any_framework_has_cuda(trace));
    return wish;
}

static const char *history_of(const struct trace *trace, const struct framework *framework)
{
    const struct package *package = trace_package(trace, framework->package);
    if (!text_equal(framework->name, "torch"))
        return framework_kind_named(framework->name)
                   ? framework_kind_named(framework->name)->why_cpu_only
                   : NULL;
    list_each (pin, &trace->packages)
        if (package && text_equal(pin->root, package->root) &&
            text_matches_any(pin->name, CONDA_CPU_PINS))
            return text_format("The package %s makes conda choose CPU builds.", pin->name);
    if (package && package_is_conda(package))
        return text_format("conda chose the build %s, as it does on a machine with no NVIDIA "
                           "driver, such as a login node, unless CONDA_OVERRIDE_CUDA is set.",
                           text_or(package->build, "for the CPU"));
    if (text_contains(framework->version, "+cpu") && releases_pypi_cuda(trace, framework->version))
        return "It came from PyTorch's index of +cpu wheels, and pip takes it to satisfy any "
               "later request for torch.";
    if (text_equal(trace->run.machine, "aarch64") && package_is_wheel(package))
        return "PyPI's wheel of this torch for aarch64 has no CUDA.";
    return NULL;
}

static void add_fix(const struct trace *trace, struct fix *fix, const struct framework *framework)
{
    const struct framework_kind *kind = framework_kind_named(framework->name);
    const struct package *package = trace_package(trace, framework->package);
    if (text_equal(framework->name, "torch"))
        fix_replace_torch(trace, fix, framework);
    if (!kind || !kind->cuda_wheel)
        return;
    const char *wanted = framework->version
                             ? text_format("%s==%s", kind->cuda_wheel, framework->version)
                             : kind->cuda_wheel;
    fix->otherwise = text_format("Install its CUDA build, which on PyPI is %s.", kind->cuda_wheel);
    if (package_is_wheel(package) && kind->rival_wheels &&
        text_matches_any(package_python_name(package), kind->rival_wheels))
        fix_swap(fix, package, wanted);
    else if (package_is_wheel(package))
        fix_require(fix, package, (struct fix_request){.pypi = wanted});
}

/* Whoever installed the GPU wheel wanted it, and the CPU wheel has overwritten it. */
static const struct package *overwritten_gpu_wheel(const struct package *package)
{
    const struct package *twin =
        package ? graph_package(package->seen_from, text_format("%s-gpu", package->name)) : NULL;
    return twin && package_is_wheel(twin) && text_equal(twin->root, package->root) ? twin : NULL;
}

static void check_framework(const struct trace *trace, finding_list *findings,
                            const struct framework *framework)
{
    struct wish wish = wish_for_gpu(trace, framework->name);
    const struct package *twin = overwritten_gpu_wheel(trace_package(trace, framework->package));
    if (!wish.is_known && !twin)
        return;
    struct finding *finding = twin ? finding_add(findings, FINDING_LIBRARY_OVERWRITTEN,
                                                 wish.harm == HARM_NONE ? HARM_LATENT : wish.harm,
                                                 "%s, a CPU build, has overwritten %s.",
                                                 framework_label(framework), package_label(twin))
                                   : finding_add(findings, FINDING_CPU_ONLY_FRAMEWORK, wish.harm,
                                                 "%s is a CPU build, so it cannot use a GPU.",
                                                 framework_label(framework));
    finding->fault.error = wish.error;
    finding->fault.denies_gpu = wish.is_denied;
    finding_because(finding, "The copy that was imported, %s, has no CUDA support.",
                    framework->directory);
    if (wish.intent && !wish.error)
        finding_because(finding, "The program %s a GPU, going by %s (%s).",
                        wish.intent->kind == INTENT_MENTIONS_GPU ? "may want" : "asks for",
                        wish.intent->file
                            ? text_format("line %d of %s", wish.intent->line, wish.intent->file)
                            : "its code",
                        wish.intent->phrase);
    finding->how = twin ? "The two install into one folder, and the CPU one came last."
                        : history_of(trace, framework);
    finding->innocent = "the driver and nvcc, which a CPU build never looks at";
    finding_concerns(finding, SUBJECT_FOLDER, framework->directory);
    finding_concerns(finding, SUBJECT_PACKAGE, framework->package);
    finding_concerns(finding, SUBJECT_PACKAGE, twin ? twin->record : NULL);
    add_fix(trace, &finding->fix, framework);
    if (finding_severity(trace, finding) != SEVERITY_NOTE && trace->gpu_host &&
        !ending_of(trace)->has_gpu)
        finding->fix.advice =
            text_or(finding->fix.advice, "Install a CUDA build, and run it where there "
                                         "is an NVIDIA GPU: this machine shows none.");
}

void rule_cpu_only_framework(const struct trace *trace, finding_list *findings)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && framework->cpu_only)
            check_framework(trace, findings, framework);
}
