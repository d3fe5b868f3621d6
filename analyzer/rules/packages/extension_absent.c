/* An extension whose compiled part, or the GPU half of it, is not there. */
#include "base/path.h"
#include "base/text.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_path.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"
#include "trace/torch.h"

#define COMPANIONS "torchvision torchaudio"
/* Not torchaudio, which conda-forge also ships as pure Python. */
#define ALWAYS_COMPILED "torchvision"
#define TORCH_NAMESPACES "aten prim* quantized _quantized sparse mkl* onednn *c10d* inductor"
/* Those whose main operators have GPU kernels. torchaudio is of full use without any. */
#define NEED_GPU_KERNELS \
    "torchvision detectron2 mmcv pytorch3d torch_scatter torch_sparse torch_cluster"

/* How extensions say that they were built without CUDA, where torch's dispatcher does not. */
static const char *const no_gpu_messages[] = {
    "not compiled with GPU support",
    "not compiled with CUDA support",
    "implementation for device cuda",
};

/* An error about one of its operators or compiled modules, and not merely about the package. */
static bool is_missed(const struct pairing *pairing)
{
    const struct run_error *error = pairing_error(pairing);
    const char *name = pairing->extension->name;
    const char *message = error ? error->message : NULL;
    return text_contains(message, text_format("%s::", name)) ||
           text_contains(message, text_format("'_OpNamespace' '%s'", name)) ||
           text_contains(message, text_format("'%s._C", name)) ||
           text_contains(message, "cannot import name '_C") ||
           text_contains(message, "Couldn't load custom C++ ops");
}

static struct finding *add_not_loaded(const struct pairing *pairing, finding_list *findings,
                                      const char *title)
{
    struct finding *finding =
        pairing_add_finding(pairing, findings, FINDING_EXTENSION_NOT_LOADED, title);
    finding->innocent = "the version of torch, and CUDA";
    return finding;
}

static void report_checkout(const struct pairing *pairing, finding_list *findings)
{
    const struct extension *extension = pairing->extension;
    struct finding *finding =
        add_not_loaded(pairing, findings,
                       text_format("%s was imported from %s, which has no compiled part.",
                                   extension->name, extension->location));
    if (!extension->hidden || !extension->hidden->has_binary) {
        finding_because(finding, "That folder looks like source code that was never built.");
        finding->fix.advice = "Build it (pip install --no-build-isolation -e . at the top of its "
                              "source), or install a release in its place.";
        return;
    }
    finding_because(finding, "It comes earlier on sys.path than the installed copy, %s.",
                    extension->hidden->directory);
    fix_stray_package(pairing->trace, finding,
                      &(struct stray){extension->name, extension->location, extension->place,
                                      pairing->package, extension->process});
}

static void report_lost_file(const struct pairing *pairing, finding_list *findings,
                             const char *lost)
{
    struct finding *finding = add_not_loaded(
        pairing, findings,
        text_format("%s has lost its compiled part, %s.", pairing_label(pairing), path_name(lost)));
    finding_because(finding, "%s is not on disk, so the loader was never asked for it.", lost);
    finding->how = "It was deleted, or an install or a copy stopped part way.";
    finding_concerns(finding, SUBJECT_FILE, lost);
    fix_restore(&finding->fix, pairing->package);
}

static void report_other_python(const struct pairing *pairing, finding_list *findings)
{
    const struct python *python = trace_python_of(pairing->trace, pairing->extension->process);
    struct finding *finding =
        add_not_loaded(pairing, findings,
                       text_format("%s was built for another version of Python than your %s.",
                                   pairing_label(pairing), python ? python->version : "one"));
    finding_because(finding, "This Python does not look for a file named %s.",
                    pairing_short_path(pairing, pairing->extension->binary_for_other_python));
    fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
}

static bool failed_to_import(const struct trace *trace, const char *library)
{
    const struct run_error *error = ending_of(trace)->root;
    const char *module = text_before(path_name(library), ".");
    return error && module && text_matches_any(error->type, "ImportError ModuleNotFoundError") &&
           text_matches(error->message, text_format("*[.']%s'*", module));
}

static void check_compiled_part(const struct pairing *pairing, finding_list *findings)
{
    const struct extension *extension = pairing->extension;
    list_each (lost, &extension->lost_files)
        if (failed_to_import(pairing->trace, lost)) {
            report_lost_file(pairing, findings, lost);
            return;
        }
    bool is_missed_now = is_missed(pairing);
    if (extension->lost_files.count &&
        (is_missed_now || ending_of(pairing->trace)->mystery >= MYSTERY_VAGUE ||
         !extension->has_binary)) {
        report_lost_file(pairing, findings, extension->lost_files.items[0]);
        return;
    }
    bool is_expected = is_missed_now || text_matches_any(extension->name, ALWAYS_COMPILED) ||
                       (extension->hidden && extension->hidden->has_binary);
    if (extension->has_binary || !is_expected)
        return;
    if (extension->binary_for_other_python)
        report_other_python(pairing, findings);
    else if (extension->place != PLACE_ENVIRONMENT || !pairing->package)
        report_checkout(pairing, findings);
    else
        fix_extension(pairing->trace,
                      &add_not_loaded(pairing, findings,
                                      text_format("%s was installed without its compiled "
                                                  "part.",
                                                  pairing_label(pairing)))
                           ->fix,
                      pairing->extension, NULL);
}

/* A saved model can use an operator whose package the program never imports. */
static void check_never_imported(const struct trace *trace, finding_list *findings)
{
    string_list names = text_words(COMPANIONS, " ");
    list_each (name, &names) {
        const struct run_error *error =
            ending_error_with(trace, text_format("Unknown builtin op: %s::", name));
        if (!error)
            error = ending_error_with(trace, text_format("'_OpNamespace' '%s'", name));
        list_each (extension, &trace->extensions)
            if (text_equal(extension->name, name))
                error = NULL;
        if (!error)
            continue;
        struct finding *finding =
            finding_add(findings, FINDING_EXTENSION_NOT_LOADED, HARM_FATAL,
                        "The program used an operator of %s without importing it.", name);
        finding->fault.error = error;
        finding_because(finding, "torch learns of those operators only when %s is imported.", name);
        finding->fix.advice = text_format("Add `import %s` before they are used.", name);
    }
}

void rule_extension_not_loaded(const struct trace *trace, finding_list *findings)
{
    if (trace->run.kind == RUN_SNAPSHOT)
        return;
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings)
        check_compiled_part(pairing, findings);
    check_never_imported(trace, findings);
}

/* A namespace need not be named after its package. One that is neither torch's nor a companion's
 * is that of the only other extension. */
static bool owns_namespace(const struct pairing *pairing, const char *namespace)
{
    if (text_equal(namespace, pairing->extension->name))
        return true;
    if (!namespace || text_matches_any(namespace, TORCH_NAMESPACES " " COMPANIONS))
        return false;
    list_each (other, &pairing->trace->extensions) {
        bool could_own = other->libraries.count && !text_matches_any(other->name, COMPANIONS);
        if (could_own != (other == pairing->extension))
            return false;
    }
    return true;
}

static const struct run_error *no_kernel_error(const struct pairing *pairing)
{
    const struct run_error *error = ending_error_with(pairing->trace, "from the 'CUDA' backend");
    const char *operator_name = error ? text_after(error->message, "Could not run '") : NULL;
    if (owns_namespace(pairing, text_before(operator_name, "::")))
        return error;
    error = pairing_error(pairing);
    array_each (message, no_gpu_messages)
        if (error && error_holds(error, *message))
            return error;
    return NULL;
}

void rule_extension_without_cuda(const struct trace *trace, finding_list *findings)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        const struct extension *extension = pairing->extension;
        if (!pairing->torch->built_for_cuda || extension->has_gpu_code ||
            extension->lost_files.count || !pairing_loaded_library(pairing))
            continue;
        const struct run_error *error = no_kernel_error(pairing);
        if (!error && !text_matches_any(extension->name, NEED_GPU_KERNELS))
            continue;
        struct finding *finding = pairing_add_finding(
            pairing, findings, FINDING_EXTENSION_WITHOUT_CUDA,
            text_format("%s is a CPU build, so its operators cannot take GPU tensors.",
                        pairing_label(pairing)));
        finding->fault.harm = HARM_REAL;
        finding->fault.error = error;
        finding_because(finding, "%s loads but holds no GPU code, while %s is %s.",
                        pairing_short_path(pairing, pairing_loaded_library(pairing)),
                        framework_label(pairing->torch), framework_flavor(pairing->torch));
        finding->how = pairing_history(pairing);
        finding->innocent = "torch, the driver and the GPU";
        /* Any optional part that failed to load comes anew with the other build. */
        load_list failed = error ? pairing_failed_loads(pairing) : (load_list){0};
        list_each (load, &failed)
            finding_cite_request(finding, trace, load);
        fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
        finding->fix.otherwise =
            text_format("%s Set CUDA_HOME and FORCE_CUDA=1 for the build.", finding->fix.otherwise);
    }
}
