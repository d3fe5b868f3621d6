/* Two packages in one folder, or two records of one package. */
#include "rules/packages/trouble.h"

static size_t objections_to(const struct trace *trace, const struct package *found,
                            const char *version)
{
    return count_of(need, needs_on(trace, found),
                    !need->is_constraint && !need_allows(need, version));
}

/* Removing either takes files of the other, so the one that stays is installed again. */
static void keep_one(struct fix *fix, const struct package *top, const struct package *under,
                     bool is_twin)
{
    bool keeps_top = is_twin ? objections_to(fix->trace, top, top->version) <=
                                   objections_to(fix->trace, top, under->version)
                             : text_contains(top->name, "gpu");
    const struct package *kept = keeps_top ? top : under, *dropped = keeps_top ? under : top;
    fix_remove(fix, dropped);
    /* conda's libtorch would stay, and be loaded in place of the wheel's. */
    need_list needs = needs_on(fix->trace, dropped);
    list_each (need, &needs)
        if (need->is_constraint && need_pin(need) &&
            need_between(fix->trace, dropped, need->declarer))
            fix_remove(fix, need->declarer);
    fix_restore(fix, kept);
    fix_advise(fix, "Keep only %s.", package_label(kept));
}

static void concern_twins(const struct trace *trace, struct finding *finding,
                          const struct package *top, const struct package *under)
{
    finding_concerns_dependents(finding, top, under);
    /* Binaries of the other release are still there, and may load beside this one's. */
    const char *file =
        top->has_binaries && under->has_binaries ? maybe(ending_of(trace)->root, import) : NULL;
    const struct package *importer = graph_path_owner(trace, file);
    if (importer && importer->has_binaries && need_between(trace, importer, top))
        finding_concerns(finding, SUBJECT_FILE, file);
    list_each (error, &ending_of(trace)->program_errors)
        if (error_holds(error, top->name) && error_holds(error, "version") &&
            (error_holds(error, under->version) || (under->problem && error_holds(error, "None"))))
            finding_explains(finding, error);
}

/* `top` has the files that are there now. */
static void report(const struct trace *trace, struct finding *finding, const struct package *top,
                   const struct package *under, const char *folder)
{
    bool is_twin = text_equal(package_python_name(top), package_python_name(under));
    /* rule_cpu_only_framework knows what that costs. */
    if (maybe(trace_framework_at(trace, folder), cpu_only) &&
        text_ends_with(package_python_name(under), "-gpu"))
        return;
    finding_add(finding, FINDING_PACKAGE_CONFLICT, HARM_UNTIDY, "%s has overwritten %s.",
                is_twin ? words_package(top) : package_label(top),
                is_twin ? words_package(under) : package_label(under));
    if (is_twin && package_is_conda(top) == package_is_conda(under))
        finding->title = text_format("%s is installed twice, as %s and %s.", top->name,
                                     text_or(under->version, "?"), text_or(top->version, "?"));
    finding->is_cause = true;
    finding_because(finding, "Both install into %s, which now holds a mixture of the two.",
                    path_name(folder));
    finding_evidence(finding, "The records are %s and %s", under->record, top->record);
    finding_explains(finding,
                     error_missing(trace, those_of(module, under->lists_missed,
                                                   !strings_contain(&top->lists_missed, module))));
    if (is_twin)
        concern_twins(trace, finding, top, under);
    /* One release mostly replaces another, while siblings differ in what they can do. */
    if (!is_twin || failed_to_load(trace, top, folder))
        finding_concerns(finding, SUBJECT_FOLDER, folder);
    keep_one(&finding->fix, top, under, is_twin);
}

/* NVIDIA's libraries are judged one by one, as they load. */
void rule_package_conflict(const struct trace *trace, struct finding *finding)
{
    struct map in_use = packages_in_use(trace);
    package_list packages = those_of(each, trace->packages, each->seen_from && !each->removed);
    list_each (package, &packages) {
        bool is_used = trace->run.kind == RUN_DOCTOR || map_has(&in_use, package->record);
        list_each (overlap, &package->overlaps) {
            const struct package *other = trace_package(trace, overlap->package);
            if (!other || other->removed || library_component(overlap->example) ||
                !(is_used || map_has(&in_use, other->record)) ||
                (overlap->file_count == 1 && text_ends_with(overlap->example, "/__init__.py")))
                continue;
            bool is_under = text_equal(overlap->on_disk, other->record);
            report(trace, finding, is_under ? other : package, is_under ? package : other,
                   path_join(text_or(package->site, ""), overlap->module));
        }
        package_list copies = graph_copies(package->seen_from, package->name);
        list_each (copy, &copies)
            if (is_used && copy->problem && !package->problem &&
                text_equal(copy->root, package->root))
                report(trace, finding, package, copy,
                       path_join(package->root, text_or(list_first(&package->modules), "")));
    }
}
