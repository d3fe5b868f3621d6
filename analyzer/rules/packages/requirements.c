/* A package lacks what it declares. Environments that work are full of these, so one is blamed only
 * for an error that is about the other package. */
#include "rules/packages/extension.h"

/* A checkpoint or a setting may name any module, and a package with many extras has one like it. */
static bool would_bring(const struct need *need, const char *module)
{
    return module_may_come_from(module, need->name) &&
           (!need->extra || text_equal(package_name_normalize(module), need->name) ||
            strings_contain(&need->declarer->spells_missed, module));
}

static bool is_about(const struct run_error *error, const struct need *need)
{
    struct miss miss = error->miss;
    const struct package *owner = graph_module_owner(need->declarer->seen_from, miss.module);
    if (miss.module)
        return need->installed ? owner == need->installed
                               : !owner && !miss.name && would_bring(need, miss.module);
    /* Many check for themselves, and say what they found. */
    return error_holds(error, need->name) &&
           (need->installed
                ? message_has_version(error->message, need->installed->version)
                : text_matches_any(error->type, "*ImportError *NotFound*Error *NotFound") &&
                      !error->is_about_data && !text_contains(error->message, ".so"));
}

static const struct run_error *error_of_need(const struct trace *trace, const struct need *need)
{
    return first_of(
        error, ending_of(trace)->program_errors,
        is_about(error, need) &&
            any_of(file, error->files, graph_path_owner(trace, file) == need->declarer));
}

static void add_unmet(struct finding *finding, const struct need *need, enum harm harm)
{
    finding_start(finding, FINDING_REQUIREMENT_UNMET, harm, need_sentence(need));
    need_list others = those_of(each, needs_unmet(finding->trace, need->declarer),
                                !text_equal(each->name, need->name));
    string_list words = texts_of(other, others, other->word);
    finding->evidence = texts_of(other, others, need_sentence(other));
    if (need->extra)
        finding_because(finding, "It asks for that only with its extra [%s].", need->extra);
    else
        finding->how = "A later install, --no-deps or a lock file passed over what it requires.";
    if (words.count)
        finding_because(finding, "It also lacks %s.", phrase_list(&words, MOST_NAMED));
}

static void fix_need(struct finding *finding, const struct need *need)
{
    if (need->installed && !need->build)
        fix_fit(&finding->fix, need->declarer, need->installed, need->versions);
    else
        fix_require_declared(&finding->fix, need);
    finding_concerns_release(finding, need->installed);
}

static void check_package(const struct trace *trace, struct finding *finding,
                          const struct package *package, const struct map *in_use)
{
    need_list unmet = needs_unmet(trace, package), optional = needs_optional_unmet(trace, package);
    /* A package passes over a CUDA plugin of another release, and runs on the CPU. */
    list_each (need, &optional)
        if (need->installed &&
            text_matches(need->name, text_format("%s-cuda*", package_python_name(package)))) {
            add_unmet(finding, need, HARM_REAL);
            finding_concerns(finding, SUBJECT_PACKAGE, package->record);
            fix_require_declared(&finding->fix, need);
        }
    need_list candidates = {0};
    list_extend(&candidates, unmet);
    list_extend(&candidates, optional);
    list_each (need, &candidates) {
        const struct run_error *error = error_of_need(trace, need);
        if (!error)
            continue;
        add_unmet(finding, need, HARM_NONE);
        finding_explains(finding, error);
        fix_need(finding, need);
        return;
    }
    if (!unmet.count)
        return;
    const struct need *suspect = first_of(
        need, unmet,
        need->installed && map_has(in_use, need->installed->record) &&
            (failed_to_load(trace, package, NULL) || failed_to_load(trace, need->installed, NULL)));
    add_unmet(finding, suspect ?: unmet.items[0], suspect ? HARM_UNTIDY : HARM_NONE);
    finding_concerns(finding, SUBJECT_PACKAGE, package->record);
    if (suspect)
        fix_need(finding, suspect);
}

/* A process that was not traced keeps no mark of an extension that failed to load. */
static void check_unseen_extension(const struct trace *trace, struct finding *finding,
                                   const struct package *package)
{
    const struct framework *torch = NULL;
    list_each (python, &trace->pythons)
        torch = torch ?: trace_imported(trace, python->process, "torch");
    const struct need *need =
        torch && package->has_binaries ? torch_need_against(trace, package, torch->version) : NULL;
    if (!need || !need->installed || !text_equal(need->installed->record, torch->package))
        return;
    finding_start(finding, FINDING_EXTENSION_TORCH_MISMATCH, HARM_LATENT, need_sentence(need));
    finding_because(finding,
                    "Its compiled part is not loaded in this process, and may have failed to.");
    fix_fit(&finding->fix, package, need->installed, NULL);
}

void rule_requirement_unmet(const struct trace *trace, struct finding *finding)
{
    struct map in_use = packages_in_use(trace);
    list_each (package, &trace->packages)
        if (package->seen_from &&
            (trace->run.kind == RUN_DOCTOR ? package->seen_from->used
                                           : map_has(&in_use, package->record)))
            check_package(trace, finding, package, &in_use);
        else if (trace->run.kind == RUN_SNAPSHOT)
            check_unseen_extension(trace, finding, package);
}
