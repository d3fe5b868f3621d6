/* An extension that was built for another torch: another version, C++ ABI or flavor. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/ranges.h"
#include "fix/torch.h"
#include "graph/builds.h"
#include "knowledge/components.h"
#include "knowledge/python_packages.h"
#include "knowledge/torch_releases.h"
#include "rules/packages/extension.h"
#include "trace/torch.h"
#include "words/packages.h"
#include "words/phrases.h"

enum {
    MOST_IN_TITLE = 3
};

/* An extension for another release of torch. */
struct misfit {
    const struct pairing *pairing;
    const struct load *load;             /* NULL when it loads */
    const struct missing_symbol *symbol; /* may be NULL */
    const struct need *need;             /* that this torch does not meet; may be NULL */
};
typedef LIST(struct misfit) misfit_list;

static void cite_failure(const struct pairing *pairing, struct finding *finding,
                         const struct load *load)
{
    const struct trace *trace = pairing->trace;
    const char *library = text_or(load->path, load->name);
    bool was_shown = !ending_of(trace)->root || ending_error_with(trace, path_name(library)) ||
                     ending_error_with(trace, "cannot open shared object");
    if (!finding->because.count)
        finding_because(finding, "%s does not load on this torch%s.",
                        pairing_short_path(pairing, library),
                        was_shown ? "" : ", and that error was hidden");
    finding_cite_request(finding, trace, load);
    if (load->error || load->diagnosis->message)
        finding_evidence(finding, "The loader said: %s",
                         text_or(load->error, load->diagnosis->message));
}

static struct finding *add_flavor(const struct pairing *pairing, finding_list *findings,
                                  const char *flavor)
{
    const struct trace *trace = pairing->trace;
    const struct framework *torch = pairing->torch;
    struct finding *finding =
        pairing_add_finding(pairing, findings, FINDING_EXTENSION_FLAVOR_MISMATCH,
                            "%s was built for %s, but your %s is %s.", pairing->label, flavor,
                            framework_label(torch), framework_flavor(torch));
    finding->innocent = "the driver, and whether a CUDA toolkit is installed";
    finding_concerns(finding, SUBJECT_FOLDER, torch->cpu_only ? torch->directory : NULL);
    if (torch_need_against(trace, pairing->package, torch->version))
        finding_concerns_release(finding, pairing->torch_package);
    const struct build_tools *tools = trace->build_tools;
    if (tools && tools->compiled &&
        version_has_prefix(tools->nvcc_run_version, text_after(flavor, " ")))
        finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    /* On a machine with a GPU, it is torch that is the wrong one of the two. */
    if (!torch->cpu_only || !ending_of(trace)->has_gpu ||
        !torch_is_companion(pairing->extension->name) ||
        !fix_replace_torch(trace, &finding->fix, torch))
        pairing_fix(pairing, finding, NULL, NULL);
    return finding;
}

/* The whole of DT_NEEDED is read, since the loader names only the first that is missing. */
static bool check_flavor(const struct pairing *pairing, finding_list *findings, const char *library,
                         const struct load *load)
{
    const struct file *file = trace_file(pairing->trace, library);
    const struct framework *torch = pairing->torch;
    const char *clash = NULL, *major = NULL;
    for (size_t index = 0; file && index < file->needed.count; index++) {
        const char *name = file->needed.items[index];
        if (text_equal(library_component(name), "cudart")) {
            major = version_truncate(library_name_version(name), 1);
            clash =
                torch->built_for_cuda && major && !version_has_prefix(torch->built_for_cuda, major)
                    ? name
                    : clash;
        }
        if (((torch->cpu_only || torch->built_for_rocm) &&
             text_matches_any(name, "libc10_cuda.so libtorch_cuda*.so")) ||
            ((torch->cpu_only || torch->built_for_cuda) &&
             text_matches_any(name, "libc10_hip.so libtorch_hip.so")))
            clash = text_or(clash, name);
    }
    if (!clash || (!load && library_is_private_copy(clash) &&
                   !ending_error_with(pairing->trace, "CUDA major")))
        return false;
    struct finding *finding = add_flavor(pairing, findings,
                                         major ? text_format("CUDA %s", major)
                                         : text_contains(clash, "hip") ? "ROCm"
                                                                       : "CUDA");
    if (load)
        cite_failure(pairing, finding, load);
    finding_because(finding, "%s needs %s, which this torch does not %s.",
                    load ? "It" : pairing_short_path(pairing, library), clash,
                    library_is_torchs(clash) ? "have" : "use");
    return true;
}

/* CUDA itself asks only for the same major. Some extensions ask for more, and say so. */
static bool check_cuda_minor(const struct pairing *pairing, finding_list *findings)
{
    const char *own = pairing->torch->built_for_cuda, *other = NULL;
    const struct run_error *error = pairing->error;
    bool complains =
        error && own && text_contains(error->message, own) && error_holds(error, "CUDA version");
    string_list words = text_words(complains ? error->message : NULL, " =,\n()");
    list_each (word, &words)
        if (text_matches_any(word, "1[0-9].[0-9] 1[0-9].[0-9].") && !version_has_prefix(word, own))
            other = version_truncate(word, 2);
    error = other ? error : NULL;
    if (!other && pairing->package && pairing->extension->has_gpu_code &&
        extension_demands_cuda_minor(pairing->extension->name))
        other = build_named_cuda(pairing->package);
    if (!other || !own || version_has_prefix(own, other))
        return false;
    struct finding *finding = add_flavor(pairing, findings, text_format("CUDA %s", other));
    finding_because(finding, "It refuses to import beside a torch for any other release of CUDA.");
    finding_explains(finding, error);
    return true;
}

static bool add_misfit(misfit_list *misfits, const struct pairing *pairing, const struct load *load,
                       const struct missing_symbol *symbol)
{
    struct misfit *misfit = NEW(struct misfit);
    *misfit = (struct misfit){
        pairing, load, symbol,
        torch_need_against(pairing->trace, pairing->package, pairing->torch->version)};
    list_push(misfits, misfit);
    return true;
}

static bool check_failed_load(const struct pairing *pairing, finding_list *findings,
                              misfit_list *misfits, const struct load *load)
{
    if (check_flavor(pairing, findings, load->path, load))
        return true;
    list_each (missing, &load->diagnosis->missing_libraries) {
        if (strings_contain(&pairing->extension->libraries, missing->needed_by) &&
            check_flavor(pairing, findings, missing->needed_by, load))
            return true;
        /* A part of torch that only some releases have, such as libtorch_cuda_cu.so. */
        if (text_matches(missing->name, "libtorch_cuda_c*.so") && !missing->copies.count)
            return add_misfit(misfits, pairing, load, NULL);
    }
    list_each (symbol, &load->diagnosis->missing_symbols)
        if (symbol_is_torchs(symbol->name) && !library_is_torchs(symbol->needed_by))
            return add_misfit(misfits, pairing, load, symbol);
    return false;
}

static void check_loaded(const struct pairing *pairing, finding_list *findings,
                         misfit_list *misfits)
{
    list_each (library, &pairing->extension->libraries)
        if (check_flavor(pairing, findings, library, NULL))
            return;
    if (torch_need_against(pairing->trace, pairing->package, pairing->torch->version))
        add_misfit(misfits, pairing, NULL, NULL);
    else
        check_cuda_minor(pairing, findings);
}

static const char *series_of(const struct misfit *misfit)
{
    const struct pairing *pairing = misfit->pairing;
    return misfit->need
               ? NULL
               : build_likely_torch(pairing->trace, pairing->package, pairing->torch->version);
}

static string_list labels_of(const misfit_list *group)
{
    string_list labels = {0};
    list_each (misfit, group)
        strings_push_unique(&labels, misfit->pairing->label);
    return labels;
}

static const char *title_of(const misfit_list *group, bool is_abi)
{
    const struct misfit *first = group->items[0];
    const char *have = text_or(version_truncate(first->pairing->torch->version, 3), "another");
    const char *wanted = first->need ? need_wording(first->need) : NULL;
    string_list labels = labels_of(group);
    list_each (misfit, group)
        wanted = misfit->need && text_equal(need_wording(misfit->need), wanted) ? wanted : NULL;
    const char *who = phrase_list(&labels, MOST_IN_TITLE), *was = labels.count > 1 ? "were" : "was";
    if (wanted)
        return text_format("%s need%s torch %s, and you have %s.", who, labels.count > 1 ? "" : "s",
                           wanted, have);
    if (labels.count == 1 && series_of(first))
        return text_format("%s seems to be built for torch %s, and you have %s.", who,
                           series_of(first), have);
    return text_format(is_abi ? "%s %s built with another C++ ABI than your torch %s."
                              : "%s %s built for another torch than your %s.",
                       who, was, have);
}

static void add_evidence(const struct misfit *misfit, struct finding *finding)
{
    pairing_join(misfit->pairing, finding);
    if (misfit->need)
        finding_evidence(finding, "%s requires %s", misfit->pairing->label, misfit->need->word);
    if (!misfit->load)
        return;
    cite_failure(misfit->pairing, finding, misfit->load);
    const struct load_diagnosis *diagnosis = misfit->load->diagnosis;
    list_each (symbol, &diagnosis->missing_symbols) {
        finding_evidence(finding, "It needs %s", text_or(symbol->demangled, symbol->name));
        if (symbol->nearest)
            finding_evidence(finding, "The nearest that you have is %s", symbol->nearest);
    }
    if ((size_t)diagnosis->missing_symbol_count > diagnosis->missing_symbols.count)
        finding_evidence(finding, "%d symbols are missing in all", diagnosis->missing_symbol_count);
}

static void report_group(finding_list *findings, const misfit_list *group)
{
    const struct misfit *first = group->items[0];
    bool is_abi = first->symbol && first->symbol->other_string_abi;
    struct finding *finding =
        pairing_add_finding(first->pairing, findings,
                            is_abi ? FINDING_EXTENSION_CXX_ABI : FINDING_EXTENSION_TORCH_MISMATCH,
                            "%s", title_of(group, is_abi));
    finding->innocent = "the driver, nvcc and the CUDA libraries";
    const char *hint = is_abi ? text_format("It must be compiled with -D_GLIBCXX_USE_CXX11_ABI=%d.",
                                            !text_contains(first->symbol->name, "cxx11"))
                              : NULL;
    list_each (misfit, group) {
        add_evidence(misfit, finding);
        pairing_fix(misfit->pairing, finding,
                    series_of(misfit) ? text_format("==%s.*", series_of(misfit)) : NULL, hint);
        if (misfit->need)
            finding_concerns_release(finding, misfit->pairing->torch_package);
    }
    string_list labels = labels_of(group);
    if (labels.count > MOST_IN_TITLE)
        finding_because(finding, "They are %s.", phrase_list(&labels, labels.count));
    if (!first->load)
        finding_because(finding, "It loads, but torch's C++ interface changes between releases, so "
                                 "its operators can fail or crash.");
}

static int by_failure(const void *left, const void *right)
{
    return !((const struct misfit *)left)->load - !((const struct misfit *)right)->load;
}

/* The packages that one torch has left behind are one fault. */
static bool belong_together(const struct misfit *one, const struct misfit *other)
{
    const struct pairing *left = one->pairing, *right = other->pairing;
    bool agree = one->need && other->need ? ranges_meet(one->need->versions, other->need->versions)
                                          : one->load && other->load;
    return left == right ||
           (agree && left->torch == right->torch && left->package && right->package &&
            text_equal(path_parent(left->extension->location),
                       path_parent(right->extension->location)));
}

void rule_extension_misfit(const struct trace *trace, finding_list *findings)
{
    misfit_list misfits = {0};
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        bool is_explained = false;
        list_each (load, &pairing->failed)
            is_explained |= check_failed_load(pairing, findings, &misfits, load);
        if (!is_explained && pairing->loaded)
            check_loaded(pairing, findings, &misfits);
    }
    list_sort(&misfits, by_failure);
    while (misfits.count) {
        misfit_list group = {0}, rest = {0};
        list_each (misfit, &misfits) {
            misfit_list *side = belong_together(misfit, misfits.items[0]) ? &group : &rest;
            list_push(side, misfit);
        }
        report_group(findings, &group);
        misfits = rest;
    }
    variants_check(trace, findings);
}
