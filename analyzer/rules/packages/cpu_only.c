/* A framework that was built without CUDA. That is a fault only where a GPU was wanted. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "knowledge/components.h"
#include "rules/library/words.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"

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
    const char *visible = trace_variable(trace, 0, "CUDA_VISIBLE_DEVICES");
    return text_equal(visible, "") || text_equal(visible, "-1") ||
           (text_equal(framework, "jax") &&
            text_equal(trace_variable(trace, 0, "JAX_PLATFORMS"), "cpu"));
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

static const struct package *package_beside(const struct trace *trace, const struct package *known,
                                            const char *patterns)
{
    list_each (package, &trace->packages)
        if (known && text_equal(package->root, known->root) &&
            text_matches_any(package->name, patterns))
            return package;
    return NULL;
}

static const struct package *overwritten_gpu_wheel(const struct trace *trace,
                                                   const struct framework *framework)
{
    if (!text_equal(framework->name, "onnxruntime"))
        return NULL;
    return package_beside(trace, trace_package(trace, framework->package), "onnxruntime[-_]gpu");
}

static const char *torch_history(const struct trace *trace, const struct framework *torch)
{
    const struct package *package = trace_package(trace, torch->package);
    const struct package *pin = package_beside(trace, package, CONDA_CPU_PINS);
    if (pin)
        return text_format("The package %s makes conda choose CPU builds.", pin->name);
    if (package_is_conda(package))
        return text_format("conda chose the build %s, as it does on a machine with no NVIDIA "
                           "driver, such as a login node, unless CONDA_OVERRIDE_CUDA is set.",
                           text_or(package->build, "for the CPU"));
    if (text_contains(torch->version, "+cpu") && releases_pypi_cuda(trace, torch->version))
        return "It came from PyTorch's index of +cpu wheels, and pip takes it to satisfy any "
               "later request for torch.";
    if (text_equal(trace->run.machine, "aarch64") && package_is_wheel(package))
        return "PyPI's wheel of this torch for aarch64 has no CUDA.";
    return NULL;
}

static void replace_wheel(const struct trace *trace, struct finding *finding,
                          const struct framework *framework, const char *rivals,
                          const char *install)
{
    const struct package *package = trace_package(trace, framework->package);
    const char *wanted =
        framework->version ? text_format("%s==%s", install, framework->version) : install;
    finding->fix.otherwise = text_format("Install its CUDA build, which on PyPI is %s.", install);
    if (package_is_wheel(package) && rivals &&
        text_matches_any(package_python_name(package), rivals))
        fix_swap(&finding->fix, package, wanted);
    else if (package_is_wheel(package))
        fix_require(&finding->fix, package, (struct fix_request){.pypi = wanted});
}

static void add_fix(const struct trace *trace, struct finding *finding,
                    const struct framework *framework)
{
    if (text_equal(framework->name, "torch")) {
        finding->how = torch_history(trace, framework);
        fix_replace_torch(trace, &finding->fix, framework);
    } else if (text_equal(framework->name, "onnxruntime")) {
        const struct package *overwritten = overwritten_gpu_wheel(trace, framework);
        if (overwritten) {
            finding->how = "onnxruntime and onnxruntime-gpu install into one folder, and the CPU "
                           "one came last.";
            finding_concerns(finding, SUBJECT_PACKAGE, overwritten->record);
        }
        replace_wheel(trace, finding, framework, "onnxruntime onnxruntime-gpu", "onnxruntime-gpu");
    } else if (text_equal(framework->name, "jax")) {
        finding->how = "A plain `pip install jax` leaves out the CUDA plugin.";
        replace_wheel(trace, finding, framework, NULL, "jax[cuda12]");
    } else if (text_equal(framework->name, "tensorflow")) {
        replace_wheel(trace, finding, framework, "tensorflow-cpu tensorflow",
                      "tensorflow[and-cuda]");
    }
}

static void report(const struct trace *trace, finding_list *findings,
                   const struct framework *framework, struct wish wish)
{
    enum finding_id id = overwritten_gpu_wheel(trace, framework) ? FINDING_LIBRARY_OVERWRITTEN
                                                                 : FINDING_CPU_ONLY_FRAMEWORK;
    struct finding *finding =
        finding_add(findings, id, wish.harm, "%s is a CPU build, so it cannot use a GPU.",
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
    finding->innocent = "the driver and nvcc, which a CPU build never looks at";
    finding_concerns(finding, SUBJECT_FOLDER, framework->directory);
    finding_concerns(finding, SUBJECT_PACKAGE, framework->package);
    add_fix(trace, finding, framework);
    if (finding_severity(trace, finding) != SEVERITY_NOTE && trace->gpu_host &&
        !ending_of(trace)->has_gpu)
        finding->fix.advice =
            text_or(finding->fix.advice, "Install a CUDA build, and run it where there "
                                         "is an NVIDIA GPU: this machine shows none.");
}

void rule_cpu_only_framework(const struct trace *trace, finding_list *findings)
{
    list_each (framework, &trace->frameworks) {
        if (!framework->imported || !framework->cpu_only)
            continue;
        struct wish wish = wish_for_gpu(trace, framework->name);
        /* Whoever installed the GPU wheel wanted it, and the CPU wheel has overwritten it. */
        if (wish.harm == HARM_NONE && overwritten_gpu_wheel(trace, framework)) {
            wish.is_known = true;
            wish.harm = HARM_LATENT;
        }
        if (wish.is_known)
            report(trace, findings, framework, wish);
    }
}
