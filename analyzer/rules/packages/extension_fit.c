/* An extension that was built for another torch: another version, C++ ABI or flavor. */
#include "rules/packages/extension.h"

/* An extension for another release of torch. */
struct misfit {
    const struct pairing *pairing;
    const struct load *load;             /* NULL when it loads */
    const struct missing_symbol *symbol; /* may be NULL */
};
typedef LIST(struct misfit) misfit_list;

static void cite_failure(struct finding *finding, const struct pairing *pairing,
                         const struct load *load)
{
    const struct trace *trace = finding->trace;
    const char *library = text_or(load->path, load->name);
    const char *said = text_or(load->error, load->diagnosis->message);
    bool was_shown = !ending_of(trace)->root || ending_error_with(trace, path_name(library)) ||
                     ending_error_with(trace, "cannot open shared object");
    if (!finding->because.count)
        finding_because(finding, "%s does not load on this torch%s.",
                        pairing_short_path(pairing, library),
                        was_shown ? "" : ", and that error was hidden");
    finding_cite_request(finding, load);
    if (said)
        finding_evidence(finding, "The loader said: %s", said);
}

static void add_flavor(struct finding *finding, const struct pairing *pairing, const char *flavor)
{
    const struct trace *trace = finding->trace;
    const struct framework *torch = pairing->torch;
    pairing_add(finding, pairing, FINDING_EXTENSION_FLAVOR_MISMATCH,
                "%s was built for %s, but your %s is %s.", pairing->label, flavor,
                framework_label(torch), framework_flavor(torch));
    finding->innocent = "the driver, and whether a CUDA toolkit is installed";
    finding_concerns(finding, SUBJECT_FOLDER, torch->cpu_only ? torch->directory : NULL);
    finding_concerns_release(finding, pairing->need ? pairing->torch_package : NULL);
    const struct build_tools *tools = trace->build_tools;
    if (tools && tools->compiled &&
        version_has_prefix(tools->nvcc_run_version, text_after(flavor, " ")))
        finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    /* On a machine with a GPU, it is torch that is the wrong one of the two. */
    if (!torch->cpu_only || !ending_of(trace)->has_gpu ||
        !torch_is_companion(pairing->extension->name) ||
        !fix_replace_torch(&finding->fix, torch, trace))
        pairing_fix(finding, pairing, NULL, NULL);
}

static bool is_of_other_flavor(const struct framework *torch, const char *name)
{
    return ((torch->cpu_only || torch->built_for_rocm) &&
            text_matches_any(name, "libc10_cuda.so libtorch_cuda*.so")) ||
           ((torch->cpu_only || torch->built_for_cuda) &&
            text_matches_any(name, "libc10_hip.so libtorch_hip.so"));
}

/* The whole of DT_NEEDED is read, since the loader names only the first that is missing. */
static bool check_flavor(struct finding *finding, const struct pairing *pairing,
                         const char *library, const struct load *load)
{
    const struct file *file = trace_file(finding->trace, library);
    if (!file)
        return false;
    const char *own = pairing->torch->built_for_cuda;
    const char *clash = last_of(name, file->needed, text_equal(library_component(name), "cudart"));
    const char *major = version_truncate(library_name_version(clash), 1);
    if (!own || !major || version_has_prefix(own, major))
        clash = first_of(name, file->needed, is_of_other_flavor(pairing->torch, name));
    if (!clash || (!load && library_is_private_copy(clash) &&
                   !ending_error_with(finding->trace, "CUDA major")))
        return false;
    add_flavor(finding, pairing,
               major                         ? text_format("CUDA %s", major)
               : text_contains(clash, "hip") ? "ROCm"
                                             : "CUDA");
    if (load)
        cite_failure(finding, pairing, load);
    finding_because(finding, "%s needs %s, which this torch does not %s.",
                    load ? "It" : pairing_short_path(pairing, library), clash,
                    library_is_torchs(clash) ? "have" : "use");
    return true;
}

/* CUDA itself asks only for the same major. Some extensions ask for more, and say so. */
static void check_cuda_minor(struct finding *finding, const struct pairing *pairing)
{
    const char *own = pairing->torch->built_for_cuda;
    const struct run_error *error = pairing->error;
    bool complains =
        error && own && text_contains(error->message, own) && error_holds(error, "CUDA version");
    const char *named = last_of(word, text_words(complains ? error->message : NULL, " =,\n()"),
                                text_matches_any(word, "1[0-9].[0-9] 1[0-9].[0-9].") &&
                                    !version_has_prefix(word, own));
    const char *other = version_truncate(named, 2);
    if (!other && pairing->package && pairing->extension->has_gpu_code &&
        extension_demands_cuda_minor(pairing->extension->name))
        other = build_named_cuda(pairing->package);
    if (!other || !own || version_has_prefix(own, other))
        return;
    add_flavor(finding, pairing, text_format("CUDA %s", other));
    finding_because(finding, "It refuses to import beside a torch for any other release of CUDA.");
    finding_explains(finding, named ? error : NULL);
}

static bool check_failed_load(struct finding *finding, const struct pairing *pairing,
                              misfit_list *misfits, const struct load *load)
{
    if (check_flavor(finding, pairing, load->path, load))
        return true;
    list_each (missing, &load->diagnosis->missing_libraries) {
        if (strings_contain(&pairing->extension->libraries, missing->needed_by) &&
            check_flavor(finding, pairing, missing->needed_by, load))
            return true;
        /* A part of torch that only some releases have, such as libtorch_cuda_cu.so. */
        if (text_matches(missing->name, "libtorch_cuda_c*.so") && !missing->copies.count) {
            list_push(misfits, NEW_WITH(struct misfit, pairing, load, NULL));
            return true;
        }
    }
    const struct missing_symbol *symbol =
        first_of(each, load->diagnosis->missing_symbols,
                 symbol_is_torchs(each->name) && !library_is_torchs(each->needed_by));
    if (symbol)
        list_push(misfits, NEW_WITH(struct misfit, pairing, load, symbol));
    return symbol != NULL;
}

static const char *series_of(const struct trace *trace, const struct pairing *pairing)
{
    return pairing->need ? NULL
                         : build_likely_torch(trace, pairing->package, pairing->torch->version);
}

static const char *title_of(const struct trace *trace, misfit_list group, string_list labels,
                            bool is_abi)
{
    const struct pairing *first = group.items[0]->pairing;
    const char *have = text_or(version_truncate(first->torch->version, 3), "another");
    string_list wanted =
        texts_of(each, group, each->pairing->need ? need_wording(each->pairing->need) : "");
    const char *who = phrase_list(&labels, MOST_NAMED), *was = labels.count > 1 ? "were" : "was";
    if (first->need && wanted.count == 1)
        return text_format("%s need%s torch %s, and you have %s.", who, labels.count > 1 ? "" : "s",
                           wanted.items[0], have);
    if (labels.count == 1 && series_of(trace, first))
        return text_format("%s seems to be built for torch %s, and you have %s.", who,
                           series_of(trace, first), have);
    return text_format(
        "%s %s built %s %s.", who, was,
        is_abi ? "with another C++ ABI than your torch" : "for another torch than your", have);
}

static void show_symbols(struct finding *finding, const struct load_diagnosis *diagnosis)
{
    list_each (symbol, &diagnosis->missing_symbols) {
        finding_evidence(finding, "It needs %s", text_or(symbol->demangled, symbol->name));
        if (symbol->nearest)
            finding_evidence(finding, "The nearest that you have is %s", symbol->nearest);
    }
    if ((size_t)diagnosis->missing_symbol_count > diagnosis->missing_symbols.count)
        finding_evidence(finding, "%d symbols are missing in all", diagnosis->missing_symbol_count);
}

static void report_group(const struct trace *trace, struct finding *finding, misfit_list group)
{
    const struct misfit *first = group.items[0];
    bool is_abi = first->symbol && first->symbol->other_string_abi;
    string_list labels = texts_of(misfit, group, misfit->pairing->label);
    pairing_start(finding, first->pairing,
                  is_abi ? FINDING_EXTENSION_CXX_ABI : FINDING_EXTENSION_TORCH_MISMATCH,
                  title_of(trace, group, labels, is_abi));
    finding->innocent = "the driver, nvcc and the CUDA libraries";
    const char *hint = is_abi ? text_format("It must be compiled with -D_GLIBCXX_USE_CXX11_ABI=%d.",
                                            !text_contains(first->symbol->name, "cxx11"))
                              : NULL;
    list_each (misfit, &group) {
        const struct pairing *pairing = misfit->pairing;
        const char *series = series_of(trace, pairing);
        pairing_join(finding, pairing);
        if (pairing->need) {
            finding_evidence(finding, "%s requires %s", pairing->label, pairing->need->word);
            finding_concerns_release(finding, pairing->torch_package);
        }
        if (misfit->load) {
            cite_failure(finding, pairing, misfit->load);
            show_symbols(finding, misfit->load->diagnosis);
        }
        pairing_fix(finding, pairing, series ? text_format("==%s.*", series) : NULL, hint);
    }
    if (labels.count > MOST_NAMED)
        finding_because(finding, "They are %s.", phrase_list(&labels, labels.count));
    if (!first->load)
        finding_because(finding, "It loads, but torch's C++ interface changes between releases, so "
                                 "its operators can fail or crash.");
}

/* The packages that one torch has left behind are one fault. */
static bool belong_together(const struct misfit *one, const struct misfit *other)
{
    const struct pairing *left = one->pairing, *right = other->pairing;
    bool agree = left->need && right->need
                     ? ranges_meet(left->need->versions, right->need->versions)
                     : one->load && other->load;
    return left == right ||
           (agree && left->torch == right->torch && left->package && right->package &&
            text_equal(path_parent(left->extension->location),
                       path_parent(right->extension->location)));
}

void rule_extension_misfit(const struct trace *trace, struct finding *finding)
{
    misfit_list misfits = {0}, loading = {0};
    pairing_list pairings = pairings_of(trace);
    list_each (pairing, &pairings) {
        bool is_explained = false;
        list_each (load, &pairing->failed)
            is_explained |= check_failed_load(finding, pairing, &misfits, load);
        list_each (library, &pairing->extension->libraries)
            if (pairing->loaded && !is_explained)
                is_explained = check_flavor(finding, pairing, library, NULL);
        if (is_explained || !pairing->loaded)
            continue;
        if (pairing->need)
            list_push(&loading, NEW_WITH(struct misfit, .pairing = pairing));
        else
            check_cuda_minor(finding, pairing);
    }
    list_extend(&misfits, loading);
    while (misfits.count) {
        const struct misfit *first = misfits.items[0];
        report_group(trace, finding, those_of(each, misfits, belong_together(each, first)));
        misfits = those_of(each, misfits, !belong_together(each, first));
    }
    check_variants(trace, finding);
}
