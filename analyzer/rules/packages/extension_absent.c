/* An extension whose compiled part, or the GPU half of it, is not there. */
#include "rules/packages/extension.h"

#define TORCH_NAMESPACES "aten prim* quantized _quantized sparse mkl* onednn *c10d* inductor"
/* How extensions say that they were built without CUDA, where torch's dispatcher does not. */
#define NO_GPU_MESSAGES "*[Nn]ot?compiled?with?[CG]*?support* *implementation?for?device?cuda*"
/* An error about one of its operators or compiled modules, and not merely about the package. */
#define MISSED_PART "*%1$s::* *'_OpNamespace'?'%1$s'* *'%1$s._C* *import?name?'_C* *custom?C++?ops*"

static const char *lost_file_of(const struct ending *ending, const struct extension *extension,
                                bool is_missed)
{
    const char *missed = ending->root ? miss_last(ending->root->miss) : NULL;
    bool any_will_do = is_missed || ending->mystery >= MYSTERY_VAGUE || !extension->has_binary;
    return best_of(lost, extension->lost_files,
                   text_equal(text_before(path_name(lost), "."), missed) ? 2 : any_will_do);
}

static void report_source_folder(struct finding *finding, const struct pairing *pairing)
{
    const struct extension *extension = pairing->extension;
    pairing_add(finding, pairing, FINDING_EXTENSION_NOT_LOADED,
                "%s was imported from %s, which has no compiled part.", extension->name,
                extension->location);
    if (maybe(extension->hidden, has_binary)) {
        finding_because(finding, "It comes earlier on sys.path than the installed copy, %s.",
                        extension->hidden->directory);
        fix_stray_package(finding,
                          &(struct import){extension->name, extension->location, extension->place,
                                           extension->process, .package = pairing->package});
    } else {
        finding_because(finding, "That folder looks like source code that was never built.");
        fix_advise(&finding->fix, "Build it (pip install --no-build-isolation -e . at the top "
                                  "of its source), or install a release in its place.");
    }
}

static void check_compiled_part(struct finding *finding, const struct pairing *pairing)
{
    const struct extension *extension = pairing->extension;
    bool is_missed =
        text_matches_any(maybe(pairing->error, message), text_format(MISSED_PART, extension->name));
    const char *lost = lost_file_of(ending_of(finding->trace), extension, is_missed);
    if (lost) {
        pairing_add(finding, pairing, FINDING_EXTENSION_NOT_LOADED,
                    "%s has lost its compiled part, %s.", pairing->label, path_name(lost));
        finding_because(finding, "%s is not on disk, so the loader was never asked for it.", lost);
        finding->how = "It was deleted, or an install or a copy stopped part way.";
        finding_concerns(finding, SUBJECT_FILE, lost);
        fix_restore(&finding->fix, pairing->package);
    } else if (extension->has_binary ||
               !(is_missed || extension_is_always_compiled(extension->name) ||
                 maybe(extension->hidden, has_binary))) {
        return;
    } else if (extension->binary_for_other_python) {
        pairing_add(finding, pairing, FINDING_EXTENSION_NOT_LOADED,
                    "%s was built for another version of Python than yours.", pairing->label);
        finding_because(finding, "This Python does not look for a file named %s.",
                        pairing_short_path(pairing, extension->binary_for_other_python));
        pairing_fix(finding, pairing, NULL, NULL);
    } else if (extension->place == PLACE_ENVIRONMENT && pairing->package) {
        pairing_add(finding, pairing, FINDING_EXTENSION_NOT_LOADED,
                    "%s was installed without its compiled part.", pairing->label);
        pairing_fix(finding, pairing, NULL, NULL);
    } else {
        report_source_folder(finding, pairing);
    }
    finding->innocent = "the version of torch, and CUDA";
}

void rule_extension_not_loaded(const struct trace *trace, struct finding *finding)
{
    if (trace->run.kind == RUN_SNAPSHOT)
        return;
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings)
        check_compiled_part(finding, pairing);
    /* A saved model can use an operator whose package the program never imports. */
    list_each (error, &ending_of(trace)->errors) {
        const char *name = text_before(text_after(error->message, "Unknown builtin op: "), "::")
                               ?: text_before(text_after(error->message, "'_OpNamespace' '"), "'");
        if (!torch_is_companion(name) ||
            any_of(each, trace->extensions, text_equal(each->name, name)))
            continue;
        finding_add(finding, FINDING_EXTENSION_NOT_LOADED, HARM_FATAL,
                    "The program used an operator of %s without importing it.", name);
        finding->fault.error = error;
        finding_because(finding, "torch learns of those operators only when %s is imported.", name);
        fix_advise(&finding->fix, "Add `import %s` before they are used.", name);
    }
}

/* A namespace need not be named after its package. One that is neither torch's nor a companion's
 * is that of the only other extension. */
static bool owns_namespace(const struct trace *trace, const struct extension *extension,
                           const char *namespace)
{
    extension_list others =
        those_of(each, trace->extensions, each->libraries.count && !torch_is_companion(each->name));
    return text_equal(namespace, extension->name) ||
           (namespace && !text_matches_any(namespace, TORCH_NAMESPACES) &&
            !torch_is_companion(namespace) && others.count == 1 && others.items[0] == extension);
}

RULE(rule_extension_without_cuda, pairing, pairings_of(trace))
{
    const struct extension *extension = pairing->extension;
    const struct run_error *error = ending_error_with(trace, "from the 'CUDA' backend");
    if (!error || !owns_namespace(trace, extension,
                                  text_before(text_after(error->message, "Could not run '"), "::")))
        error = text_matches_any(maybe(pairing->error, message), NO_GPU_MESSAGES) ? pairing->error
                                                                                  : NULL;
    if (!pairing->torch->built_for_cuda || extension->has_gpu_code || extension->lost_files.count ||
        !pairing->loaded || (!error && !extension_needs_gpu_code(extension->name)))
        return;
    pairing_add(finding, pairing, FINDING_EXTENSION_WITHOUT_CUDA,
                "%s is a CPU build, so its operators cannot take GPU tensors.", pairing->label);
    finding->fault.harm = HARM_REAL;
    finding_explains(finding, error);
    finding_because(finding, "%s loads but holds no GPU code, while %s is %s.",
                    pairing_short_path(pairing, pairing->loaded), framework_label(pairing->torch),
                    framework_flavor(pairing->torch));
    finding->innocent = "torch, the driver and the GPU";
    /* Any optional part that failed to load comes anew with the other build. */
    list_each (load, &pairing->failed)
        if (error)
            finding_cite_request(finding, load);
    pairing_fix(finding, pairing, NULL, "Set CUDA_HOME and FORCE_CUDA=1 for the build.");
}
