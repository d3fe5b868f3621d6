/* Two packages in one folder, or two records of one package. */
#include "base/path.h"
#include "base/text.h"
#include "graph/imports.h"
#include "knowledge/components.h"
#include "rules/packages/trouble.h"
#include "trace/torch.h"
#include "words/owners.h"
#include "words/packages.h"

static size_t objections_to(const struct trace *trace, const struct package *found,
                            const struct package *copy)
{
    size_t count = 0;
    need_list needs = needs_on(trace, found);
    list_each (need, &needs)
        count += !need->is_constraint && !need_allows(need, copy->version);
    return count;
}

/* Removing either takes files of the other, so the one that stays is installed again. */
static void keep_one(const struct trace *trace, struct finding *finding, const struct package *top,
                     const struct package *under, bool is_twin)
{
    bool keeps_top = is_twin ? objections_to(trace, top, top) <= objections_to(trace, top, under)
                             : text_contains(top->name, "gpu");
    const struct package *kept = keeps_top ? top : under, *dropped = keeps_top ? under : top;
    fix_remove(&finding->fix, dropped);
    /* conda's libtorch would stay, and be loaded in place of the wheel's. */
    need_list needs = needs_on(trace, dropped);
    list_each (need, &needs)
        if (need->is_constraint && need_pin(need) && need_between(trace, dropped, need->declarer))
            fix_remove(&finding->fix, need->declarer);
    fix_restore(&finding->fix, kept);
    fix_advise(&finding->fix, "Keep only %s.", package_label(kept));
}

static void concern_dependents(const struct trace *trace, struct finding *finding,
                               const struct package *top, const struct package *under)
{
    finding_concerns_dependents(trace, finding, top, under);
    /* Binaries of the other release are still there, and may load beside this one's. */
    const struct run_error *root = ending_of(trace)->root;
    const char *file = root && top->has_binaries && under->has_binaries ? error_import(root) : NULL;
    const struct package *importer = graph_path_owner(trace, file);
    if (importer && importer->has_binaries && need_between(trace, importer, top))
        finding_concerns(finding, SUBJECT_FILE, file);
}

/* `top` has the files that are there now. */
static void report(const struct trace *trace, finding_list *findings, const struct package *top,
                   const struct package *under, const char *folder)
{
    bool is_twin = text_equal(package_python_name(top), package_python_name(under));
    /* rule_cpu_only_framework knows what that costs. */
    if (trace_framework_at(trace, folder) && trace_framework_at(trace, folder)->cpu_only &&
        text_ends_with(package_python_name(under), "-gpu"))
        return;
    const char *title = is_twin && package_is_conda(top) == package_is_conda(under)
                            ? text_format("%s is installed twice, as %s and %s.", top->name,
                                          text_or(under->version, "?"), text_or(top->version, "?"))
                            : text_format("%s has overwritten %s.",
                                          is_twin ? words_package(top) : package_label(top),
                                          is_twin ? words_package(under) : package_label(under));
    struct finding *finding = finding_add_cause(findings, FINDING_PACKAGE_CONFLICT, title);
    finding->fault.harm = HARM_UNTIDY;
    finding_because(finding, "Both install into %s, which now holds a mixture of the two.",
                    path_name(folder));
    finding_evidence(finding, "The records are %s and %s", under->record, top->record);
    string_list only_unders = {0};
    list_each (module, &under->lists_missed)
        strings_push_unique(&only_unders,
                            strings_contain(&top->lists_missed, module) ? NULL : module);
    finding_explains(finding, error_missing(trace, &only_unders));
    if (is_twin)
        concern_dependents(trace, finding, top, under);
    /* One release mostly replaces another, while siblings differ in what they can do. */
    if (!is_twin || failed_to_load(trace, top, folder))
        finding_concerns(finding, SUBJECT_FOLDER, folder);
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors)
        if (is_twin && error_holds(error, top->name) && error_holds(error, "version") &&
            (error_holds(error, under->version) || (under->problem && error_holds(error, "None"))))
            finding_explains(finding, error);
    keep_one(trace, finding, top, under, is_twin);
}

/* NVIDIA's libraries are judged one by one, as they load. */
static void check_package(const struct trace *trace, finding_list *findings,
                          const struct package *package, const struct map *in_use)
{
    bool is_used = !in_use || map_has(in_use, package->record);

    list_each (overlap, &package->overlaps) {
        const struct package *other = trace_package(trace, overlap->package);
        if (!other || other->removed || library_component(overlap->example) ||
            !(is_used || map_has(in_use, other->record)) ||
            (overlap->file_count == 1 && text_ends_with(overlap->example, "/__init__.py")))
            continue;
        bool is_under = text_equal(overlap->on_disk, other->record);
        report(trace, findings, is_under ? other : package, is_under ? package : other,
               path_join(text_or(package->site, ""), overlap->module));
    }
    package_list copies = graph_copies(package->seen_from, package->name);
    list_each (copy, &copies)
        if (is_used && copy != package && copy->problem && !package->problem &&
            text_equal(copy->root, package->root))
            report(trace, findings, package, copy,
                   path_join(package->root, text_or(list_first(&package->modules), "")));
}

void rule_package_conflict(const struct trace *trace, finding_list *findings)
{
    struct map in_use = packages_in_use(trace);
    list_each (package, &trace->packages)
        if (package->seen_from && !package->removed)
            check_package(trace, findings, package, trace->run.kind == RUN_DOCTOR ? NULL : &in_use);
}
