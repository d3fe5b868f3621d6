/* An extension that was built for another torch: another version, C++ ABI or flavor. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "blame/impact.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "formats/requirement.h"
#include "knowledge/components.h"
#include "rules/packages/extension.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"
#include "trace/torch.h"

#define NOT_ABOUT_CUDA "the driver, nvcc and the CUDA libraries"

/* A library of the extension, and the entry of its DT_NEEDED that this torch cannot meet. */
struct flavor_clash {
    const char *library;
    const char *needed;
    long cuda_major; /* that it was built for; 0 when unknown */
};

static struct flavor_clash find_flavor_clash(const struct pairing *pairing, const char *library)
{
    struct flavor_clash clash = {.library = library};
    const struct file *file = trace_file(pairing->trace, library);
    const struct framework *torch = pairing->torch;
    if (!file)
        return clash;
    const char *cudart = NULL;
    list_each (name, &file->needed) {
        if (text_equal(library_component(name), "cudart")) {
            cudart = name;
            clash.cuda_major = version_part(library_name_version(name), 0);
        }
        bool lacks_cuda = torch->cpu_only || torch->built_for_rocm;
        bool lacks_rocm = torch->cpu_only || torch->built_for_cuda;
        if ((lacks_cuda && text_matches_any(name, "libc10_cuda.so libtorch_cuda*.so")) ||
            (lacks_rocm && text_matches_any(name, "libc10_hip.so libtorch_hip.so")))
            clash.needed = text_or(clash.needed, name);
    }
    if (torch->built_for_cuda && clash.cuda_major > 0 &&
        clash.cuda_major != version_part(torch->built_for_cuda, 0))
        clash.needed = cudart;
    return clash;
}

static struct finding *add_flavor_mismatch(const struct pairing *pairing, finding_list *findings,
                                           struct flavor_clash clash)
{
    const char *flavor = clash.cuda_major > 0 ? text_format("CUDA %ld", clash.cuda_major)
                         : text_contains(clash.needed, "hip") ? "ROCm"
                                                              : "CUDA";
    struct finding *finding = pairing_add_finding(
        pairing, findings, FINDING_EXTENSION_FLAVOR_MISMATCH,
        text_format("%s was built for %s, but your %s is %s.", pairing_label(pairing), flavor,
                    framework_label(pairing->torch), framework_flavor(pairing->torch)));
    finding->how = pairing_history(pairing);
    finding->innocent = "the driver, and whether a CUDA toolkit is installed";
    if (pairing->torch->cpu_only)
        finding_concerns(finding, SUBJECT_FOLDER, pairing->torch->directory);
    const struct build_tools *tools = pairing->trace->build_tools;
    if (tools && tools->compiled && version_part(tools->nvcc_run_version, 0) == clash.cuda_major)
        finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    /* On a machine with a GPU, it is torch that is the wrong one of the two. */
    if (pairing->torch->cpu_only && ending_of(pairing->trace)->has_gpu &&
        releases_companion(pairing->extension->name, pairing->torch->version))
        fix_replace_torch(pairing->trace, &finding->fix, pairing->torch);
    else
        fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
    return finding;
}

static void introduce_failure(const struct pairing *pairing, struct finding *finding,
                              const char *library)
{
    const char *name = pairing_short_path(pairing, library);
    if (!ending_of(pairing->trace)->root || ending_error_with(pairing->trace, path_name(library)) ||
        ending_error_with(pairing->trace, "cannot open shared object"))
        finding_because(finding, "%s does not load:", name);
    else
        finding_because(finding, "%s does not load, and the loader's error was hidden:", name);
}

static struct finding *explain_flavor(const struct pairing *pairing, finding_list *findings,
                                      const struct load *load)
{
    string_list suspects = {0};
    strings_push_unique(&suspects, load->path);
    list_each (missing, &load->diagnosis->missing_libraries)
        if (strings_contain(&pairing->extension->libraries, missing->needed_by))
            strings_push_unique(&suspects, missing->needed_by);
    list_each (library, &suspects) {
        struct flavor_clash clash = find_flavor_clash(pairing, library);
        if (!clash.needed)
            continue;
        struct finding *finding = add_flavor_mismatch(pairing, findings, clash);
        introduce_failure(pairing, finding, library);
        finding_because(finding, "  needs     %s", clash.needed);
        if (library_is_torchs(clash.needed))
            finding_because(finding, "  you have  a torch without it");
        else
            finding_because(finding, "  you have  a torch that uses the CUDA %s runtime",
                            pairing->torch->built_for_cuda);
        return finding;
    }
    return NULL;
}

static struct finding *add_abi_mismatch(const struct pairing *pairing, finding_list *findings,
                                        const struct missing_symbol *symbol)
{
    bool torch_has_new_abi = !text_contains(symbol->name, "cxx11");
    struct finding *finding =
        pairing_add_finding(pairing, findings, FINDING_EXTENSION_CXX_ABI,
                            text_format("%s was built with another C++ ABI than your %s.",
                                        pairing_label(pairing), framework_label(pairing->torch)));
    fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
    finding->fix.otherwise = text_format("%s It must be compiled with -D_GLIBCXX_USE_CXX11_ABI=%d.",
                                         finding->fix.otherwise, torch_has_new_abi);
    finding_evidence(finding, "torch has _GLIBCXX_USE_CXX11_ABI=%d, and the extension %d",
                     torch_has_new_abi, !torch_has_new_abi);
    return finding;
}

static struct finding *add_torch_mismatch(const struct pairing *pairing, finding_list *findings)
{
    struct finding *finding = pairing_add_finding(
        pairing, findings, FINDING_EXTENSION_TORCH_MISMATCH,
        text_format("%s was built for another torch than your %s.", pairing_label(pairing),
                    text_or(version_truncate(pairing->torch->version, 3), "one")));
    fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
    return finding;
}

static struct finding *explain_symbols(const struct pairing *pairing, finding_list *findings,
                                       const struct load *load)
{
    list_each (symbol, &load->diagnosis->missing_symbols) {
        if (!symbol_is_torchs(symbol->name) || library_is_torchs(symbol->needed_by))
            continue;
        struct finding *finding = symbol->other_string_abi
                                      ? add_abi_mismatch(pairing, findings, symbol)
                                      : add_torch_mismatch(pairing, findings);
        introduce_failure(pairing, finding, text_or(symbol->needed_by, load->name));
        finding_because(finding, "  needs     %s", text_or(symbol->demangled, symbol->name));
        finding_because(finding, "  you have  %s", text_or(symbol->nearest, "nothing like it"));
        finding_evidence(finding, "undefined symbol: %s", symbol->name);
        list_each (other, &load->diagnosis->missing_symbols)
            if (other != symbol)
                finding_evidence(finding, "Also missing: %s",
                                 text_or(other->demangled, other->name));
        if ((size_t)load->diagnosis->missing_symbol_count > load->diagnosis->missing_symbols.count)
            finding_evidence(finding, "%d symbols are missing in all",
                             load->diagnosis->missing_symbol_count);
        finding->how = pairing_history(pairing);
        finding->innocent = NOT_ABOUT_CUDA;
        return finding;
    }
    return NULL;
}

/* A part of torch that another release has and this one lacks, such as libtorch_cuda_cu.so. */
static struct finding *explain_missing_part(const struct pairing *pairing, finding_list *findings,
                                            const struct load *load)
{
    list_each (missing, &load->diagnosis->missing_libraries) {
        if (!text_matches(missing->name, "libtorch_cuda_c*.so") || missing->copies.count)
            continue;
        struct finding *finding = add_torch_mismatch(pairing, findings);
        introduce_failure(pairing, finding, text_or(missing->needed_by, load->name));
        finding_because(finding, "  needs     %s", missing->name);
        finding_because(finding, "  you have  a release of torch without it");
        finding->how = pairing_history(pairing);
        finding->innocent = NOT_ABOUT_CUDA;
        return finding;
    }
    return NULL;
}

static bool check_failed_loads(const struct pairing *pairing, finding_list *findings)
{
    size_t before = findings->count;
    load_list failed = pairing_failed_loads(pairing);
    list_each (load, &failed) {
        struct finding *finding = explain_flavor(pairing, findings, load);
        if (!finding)
            finding = explain_missing_part(pairing, findings, load);
        if (!finding)
            finding = explain_symbols(pairing, findings, load);
        if (!finding)
            continue;
        finding_cite_request(finding, pairing->trace, load);
        if (load->error || load->diagnosis->message)
            finding_evidence(finding, "The loader said: %s",
                             text_or(load->error, load->diagnosis->message));
    }
    return findings->count > before;
}

static void check_loaded_flavor(const struct pairing *pairing, finding_list *findings)
{
    list_each (library, &pairing->extension->libraries) {
        struct flavor_clash clash = find_flavor_clash(pairing, library);
        bool is_private = library_is_private_copy(clash.needed);
        if (!clash.needed || (is_private && !ending_error_with(pairing->trace, "CUDA major")))
            continue;
        struct finding *finding = add_flavor_mismatch(pairing, findings, clash);
        finding_because(finding, "%s needs %s, which is not the CUDA that torch uses.",
                        pairing_short_path(pairing, library), clash.needed);
        return;
    }
}

static void check_declared_range(const struct pairing *pairing, finding_list *findings)
{
    const char *requirement = torch_requirement_against(pairing->package, pairing->torch->version);
    if (!requirement)
        return;
    struct finding *finding = add_torch_mismatch(pairing, findings);

    finding_because(finding,
                    "It requires %s. It loads, but torch's C++ interface changes between "
                    "releases, so its operators can fail or crash.",
                    requirement);
    finding->innocent = NOT_ABOUT_CUDA;
}

/* The usual pairs are only a habit, which conda-forge and source builds depart from. */
static void check_usual_pair(const struct pairing *pairing, finding_list *findings)
{
    const struct package *package = pairing->package;
    const char *usual = releases_companion(pairing->extension->name, pairing->torch->version);
    bool declares_range = torch_requirement_against(package, "0") != NULL;
    if (!usual || !package_is_wheel(package) || package->editable || package->source_url ||
        declares_range || version_part(package->version, 1) < 0 ||
        version_has_prefix(package->version, version_truncate(usual, 2)) || !pairing_error(pairing))
        return;
    struct finding *finding =
        pairing_add_finding(pairing, findings, FINDING_EXTENSION_TORCH_MISMATCH,
                            text_format("%s is not the release that goes with your %s.",
                                        pairing_label(pairing), framework_label(pairing->torch)));
    finding->fault.harm = HARM_LATENT;
    finding_because(finding, "That is %s. This one loads, so it may be harmless.", usual);
    fix_extension(pairing->trace, &finding->fix, pairing->extension, NULL);
}

void rule_extension_misfit(const struct trace *trace, finding_list *findings)
{
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        if (check_failed_loads(pairing, findings) || !pairing_loaded_library(pairing))
            continue;
        check_loaded_flavor(pairing, findings);
        check_declared_range(pairing, findings);
        check_usual_pair(pairing, findings);
    }
}
