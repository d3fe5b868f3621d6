/* A framework that was built without CUDA. That is a fault only where a GPU was wanted. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "blame/outcome.h"
#include "fix/fix.h"
#include "fix/installer.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "knowledge/components.h"
#include "rules/library/words.h"
#include "rules/packages/python_rules.h"
#include "rules/packages/python_words.h"

/* What each says when it is asked for a GPU that it was not built for. */
static const struct {
    const char *framework;
    const char *message;
} refusals[] = {
    {"torch", "not compiled with CUDA"},
    {"torch", "not linked with support for cuda"},
    {"torch", "from the 'CUDA' backend"},
    {"torch", "without ATen_cuda"},
    {"torch", "has no attribute '_cuda_"},
    {"torch", "torch.cuda.is_available() is False"},
    {"torch", "doesn't have NCCL built in"},
    {"torch", "No supported gpu backend found"},
    {"onnxruntime", "CUDAExecutionProvider"},
    {"jax", "Unknown backend: 'gpu'"},
    {"jax", "Unknown backend cuda"},
    {"jax", "backend 'cuda'"},
    {"tensorflow", "device:GPU:"},
};

/* How libraries on top of a framework say that they need one. */
#define WANTS_GPU_MESSAGES "*[Rr]equire* *[Nn]eed* *[Nn]o?GPU* *[Nn]o?CUDA* *available* *not?found*"

struct wish {
    bool is_known; /* there is some sign that a GPU was of interest */
    enum severity severity;
    const struct python_exception *exception;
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
static const struct python_exception *own_refusal(const struct trace *trace,
                                                  const struct intent *intent)
{
    const struct python_exception *exception = outcome_exception(trace);
    if (!exception || outcome_is_about_data(exception) ||
        !text_equal(path_name(exception->file), path_name(text_or(intent->file, "<string>"))))
        return NULL;
    bool is_assertion =
        text_starts_with(intent->phrase, "assert") && text_equal(exception->type, "AssertionError");
    return is_assertion || outcome_exception_with(trace, "cuda") == exception ||
                   outcome_exception_with(trace, "gpu") == exception
               ? exception
               : NULL;
}

/* It asked whether there is a GPU, or some library says that it needs one, and then it failed.
 * Where other code looked for CUDA, the want may be that code's. */
static bool failed_for_want_of_gpu(const struct trace *trace, enum intent_kind kind)
{
    if (!outcome_may_be_for_gpu(trace) || any_framework_has_cuda(trace))
        return false;
    list_each (load, &trace->loads)
        if (library_component(load->name))
            return false;
    const struct python_exception *exception = outcome_exception(trace);
    if (!exception || text_is_empty(exception->message))
        return kind != INTENT_MENTIONS_GPU;
    return !outcome_is_about_data(exception) &&
           text_matches_any(exception->message, WANTS_GPU_MESSAGES);
}

static struct wish wish_for_gpu(const struct trace *trace, const char *framework)
{
    struct wish wish = {.intent = strongest_intent(trace, framework)};
    array_each (refusal, refusals)
        if (!wish.exception && text_equal(refusal->framework, framework))
            wish.exception = outcome_exception_with(trace, refusal->message);
    bool has_gpu = outcome_has_gpu(trace) && !gpu_is_turned_off(trace, framework);
    enum intent_kind kind = wish.intent ? wish.intent->kind : INTENT_MENTIONS_GPU;
    bool fell_back = has_gpu && kind != INTENT_MENTIONS_GPU;
    if (!wish.exception && kind != INTENT_MENTIONS_GPU)
        wish.exception = own_refusal(trace, wish.intent);
    bool has_failed = !wish.exception && failed_for_want_of_gpu(trace, kind);
    /* Another exception may have come before the program got as far as asking. */
    bool was_cut_short = !wish.exception && outcome_exception(trace);
    if (wish.exception || has_failed || (fell_back && !was_cut_short))
        wish.severity = SEVERITY_ERROR;
    else if (kind == INTENT_DEMANDS_GPU && !was_cut_short)
        wish.severity = outcome_severity(trace, NULL);
    else if (has_gpu && trace->run.kind == RUN_DOCTOR && !any_framework_has_cuda(trace))
        wish.severity = SEVERITY_WARNING;
    wish.is_known = wish.exception || has_failed || wish.intent ||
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
                          const struct framework *framework, const char *remove,
                          const char *install)
{
    const struct package *package = trace_package(trace, framework->package);
    struct target target = target_of(trace, package);
    string_list old_names = text_words(remove, " "), words = {0};
    list_push(&words,
              framework->version ? text_format("%s==%s", install, framework->version) : install);
    if (!package_is_wheel(package) ||
        (old_names.count && !target_uninstall(finding, &target, &old_names)) ||
        !target_install(finding, &target, 0, &words))
        finding->advice = text_format("Install its CUDA build, which on PyPI is %s.", install);
}

static void add_fix(const struct trace *trace, struct finding *finding,
                    const struct framework *framework)
{
    if (text_equal(framework->name, "torch")) {
        finding->how = torch_history(trace, framework);
        fix_replace_torch(trace, finding, framework);
    } else if (text_equal(framework->name, "onnxruntime")) {
        const struct package *overwritten = overwritten_gpu_wheel(trace, framework);
        if (overwritten) {
            finding->how = "onnxruntime and onnxruntime-gpu install into one folder, and the CPU "
                           "one came last.";
            finding_concerns(finding, overwritten->record);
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
        finding_add(findings, id, wish.severity, "%s is a CPU build, so it cannot use a GPU.",
                    framework_label(framework));
    finding->saw = outcome_exception_text(wish.exception);
    finding_add_symptom(trace, finding);
    finding->circumstantial = !wish.exception && !outcome_has_gpu(trace);
    finding_because(finding, "The copy that was imported, %s, has no CUDA support.",
                    framework->directory);
    if (wish.intent && !wish.exception)
        finding_because(finding, "The program %s a GPU, going by %s (%s).",
                        wish.intent->kind == INTENT_MENTIONS_GPU ? "may want" : "asks for",
                        wish.intent->file
                            ? text_format("line %d of %s", wish.intent->line, wish.intent->file)
                            : "its code",
                        wish.intent->phrase);
    finding->innocent = "the driver and nvcc, which a CPU build never looks at";
    finding_concerns(finding, framework->directory);
    finding_concerns(finding, framework->package);
    add_fix(trace, finding, framework);
    if (wish.severity != SEVERITY_NOTE && trace->gpu_host && !outcome_has_gpu(trace))
        finding->advice = text_or(finding->advice, "Install a CUDA build, and run it where there "
                                                   "is an NVIDIA GPU: this machine shows none.");
}

void rule_cpu_only_framework(const struct trace *trace, finding_list *findings)
{
    list_each (framework, &trace->frameworks) {
        if (!framework->imported || !framework->cpu_only)
            continue;
        struct wish wish = wish_for_gpu(trace, framework->name);
        /* Whoever installed the GPU wheel wanted it, and the CPU wheel has overwritten it. */
        if (wish.severity == SEVERITY_NOTE && overwritten_gpu_wheel(trace, framework))
            wish = (struct wish){true, SEVERITY_WARNING, NULL, wish.intent};
        if (wish.is_known)
            report(trace, findings, framework, wish);
    }
}
