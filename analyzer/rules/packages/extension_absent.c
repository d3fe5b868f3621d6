/* An extension whose compiled part, or the GPU half of it, is not there. */
#include "base/path.h"
#include "base/text.h"
#include "knowledge/python_packages.h"
#include "knowledge/torch_releases.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_path.h"
#include "words/packages.h"

#define TORCH_NAMESPACES "aten prim* quantized _quantized sparse mkl* onednn *c10d* inductor"
/* How extensions say that they were built without CUDA, where torch's dispatcher does not. */
#define NO_GPU_MESSAGES "*[Nn]ot?compiled?with?[CG]*?support* *implementation?for?device?cuda*"

/* An error about one of its operators or compiled modules, and not merely about the package. */
static bool is_missed(const struct pairing *pairing)
{
    const char *signs = text_format(
        "*%1$s::* *'_OpNamespace'?'%1$s'* *'%1$s._C* *import?name?'_C* *custom?C++?ops*",
        pairing->extension->name);
    return pairing->error && text_matches_any(pairing->error->message, signs);
}

static const char *lost_file_of(const struct pairing *pairing)
{
    const struct ending *ending = ending_of(pairing->trace);
    const char *missed = ending->root ? miss_last(miss_parse(ending->root->message)) : NULL;
    list_each (lost, &pairing->extension->lost_files)
        if (text_equal(text_before(path_name(lost), "."), missed))
            return lost;
    return is_missed(pairing) || ending->mystery >= MYSTERY_VAGUE || !pairing->extension->has_binary
               ? list_first(&pairing->extension->lost_files)
               : NULL;
}

static void check_compiled_part(const struct pairing *pairing, finding_list *findings)
{
    const struct extension *extension = pairing->extension;
    const char *lost = lost_file_of(pairing);
    bool hides_binary = extension->hidden && extension->hidden->has_binary;
    if (!lost &&
        (extension->has_binary ||
         !(is_missed(pairing) || extension_is_always_compiled(extension->name) || hides_binary)))
        return;
    struct finding *finding =
        pairing_add_finding(pairing, findings, FINDING_EXTENSION_NOT_LOADED,
                            "%s was installed without its compiled part.", pairing->label);
    finding->innocent = "the version of torch, and CUDA";
    if (lost) {
        finding->title =
            text_format("%s has lost its compiled part, %s.", pairing->label, path_name(lost));
        finding_because(finding, "%s is not on disk, so the loader was never asked for it.", lost);
        finding->how = "It was deleted, or an install or a copy stopped part way.";
        finding_concerns(finding, SUBJECT_FILE, lost);
        fix_restore(&finding->fix, pairing->package);
    } else if (extension->binary_for_other_python) {
        finding->title =
            text_format("%s was built for another version of Python than yours.", pairing->label);
        finding_because(finding, "This Python does not look for a file named %s.",
                        pairing_short_path(pairing, extension->binary_for_other_python));
        pairing_fix(pairing, finding, NULL, NULL);
    } else if (extension->place == PLACE_ENVIRONMENT && pairing->package) {
        pairing_fix(pairing, finding, NULL, NULL);
    } else {
        finding->title = text_format("%s was imported from %s, which has no compiled part.",
                                     extension->name, extension->location);
        finding_because(
            finding, "%s",
            hides_binary ? text_format("It comes earlier on sys.path than the installed copy, %s.",
                                       extension->hidden->directory)
                         : "That folder looks like source code that was never built.");
        if (hides_binary)
            fix_stray_package(pairing->trace, finding,
                              &(struct import){extension->name, extension->location,
                                               extension->place, extension->process,
                                               .package = pairing->package});
        else
            fix_advise(&finding->fix, "Build it (pip install --no-build-isolation -e . at the top "
                                      "of its source), or install a release in its place.");
    }
}

/* A saved model can use an operator whose package the program never imports. */
static void check_never_imported(const struct trace *trace, finding_list *findings,
                                 const struct run_error *error)
{
    const char *name =
        text_or(text_before(text_after(error->message, "Unknown builtin op: "), "::"),
                text_before(text_after(error->message, "'_OpNamespace' '"), "'"));
    list_each (extension, &trace->extensions)
        if (text_equal(extension->name, name))
            return;
    if (!name || !torch_is_companion(name))
        return;
    struct finding *finding =
        finding_add(findings, FINDING_EXTENSION_NOT_LOADED, HARM_FATAL,
                    "The program used an operator of %s without importing it.", name);
    finding->fault.error = error;
    finding_because(finding, "torch learns of those operators only when %s is imported.", name);
    fix_advise(&finding->fix, "Add `import %s` before they are used.", name);
}

void rule_extension_not_loaded(const struct trace *trace, finding_list *findings)
{
    if (trace->run.kind == RUN_SNAPSHOT)
        return;
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings)
        check_compiled_part(pairing, findings);
    list_each (error, &ending_of(trace)->errors)
        check_never_imported(trace, findings, error);
}

/* A namespace need not be named after its package. One that is neither torch's nor a companion's
 * is that of the only other extension. */
static bool owns_namespace(const struct pairing *pairing, const char *namespace)
{
    if (text_equal(namespace, pairing->extension->name))
        return true;
    if (!namespace || text_matches_any(namespace, TORCH_NAMESPACES) ||
        torch_is_companion(namespace))
        return false;
    list_each (other, &pairing->trace->extensions)
        if ((other->libraries.count && !torch_is_companion(other->name)) !=
            (other == pairing->extension))
            return false;
    return true;
}

static const struct run_error *no_kernel_error(const struct pairing *pairing)
{
    const struct run_error *error = ending_error_with(pairing->trace, "from the 'CUDA' backend");
    if (error &&
        owns_namespace(pairing, text_before(text_after(error->message, "Could not run '"), "::")))
        return error;
    return pairing->error && text_matches_any(pairing->error->message, NO_GPU_MESSAGES)
               ? pairing->error
               : NULL;
}

void rule_extension_without_cuda(const struct trace *trace, finding_list *findings)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        const struct extension *extension = pairing->extension;
        const struct run_error *error = no_kernel_error(pairing);
        if (!pairing->torch->built_for_cuda || extension->has_gpu_code ||
            extension->lost_files.count || !pairing->loaded ||
            (!error && !extension_needs_gpu_code(extension->name)))
            continue;
        struct finding *finding = pairing_add_finding(
            pairing, findings, FINDING_EXTENSION_WITHOUT_CUDA,
            "%s is a CPU build, so its operators cannot take GPU tensors.", pairing->label);
        finding->fault.harm = HARM_REAL;
        finding_explains(finding, error);
        finding_because(finding, "%s loads but holds no GPU code, while %s is %s.",
                        pairing_short_path(pairing, pairing->loaded),
                        framework_label(pairing->torch), framework_flavor(pairing->torch));
        finding->innocent = "torch, the driver and the GPU";
        /* Any optional part that failed to load comes anew with the other build. */
        list_each (load, &pairing->failed)
            if (error)
                finding_cite_request(finding, trace, load);
        pairing_fix(pairing, finding, NULL, "Set CUDA_HOME and FORCE_CUDA=1 for the build.");
    }
}
