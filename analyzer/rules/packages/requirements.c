/* A package lacks what it declares. Environments that work are full of these, so one is blamed only
 * for an error that is about the other package. */
#include "base/text.h"
#include "graph/imports.h"
#include "knowledge/components.h"
#include "knowledge/python_packages.h"
#include "rules/packages/extension.h"
#include "trace/torch.h"
#include "words/packages.h"
#include "words/phrases.h"

enum {
    MOST_NAMED = 3
};

/* A checkpoint or a setting may name any module, and a package with many extras has one like it. */
static bool would_bring(const struct need *need, const char *module)
{
    return module_may_come_from(module, need->name) &&
           (!need->extra || text_equal(package_name_normalize(module), need->name) ||
            strings_contain(&need->declarer->spells_missed, module));
}

static bool is_about(const struct run_error *error, const struct need *need)
{
    struct miss miss = miss_parse(error->message);
    const struct package *owner = graph_module_owner(need->declarer->seen_from, miss.module);
    if (miss.module)
        return need->installed ? owner == need->installed
                               : !owner && !miss.name && would_bring(need, miss.module);
    /* Many check for themselves, and say what they found. */
    return error_holds(error, need->name) &&
           (need->installed
                ? message_has_version(error->message, need->installed->version)
                : text_matches_any(error->type, "*ImportError *NotFound*Error *NotFound") &&
                      !error_is_about_data(error) && !text_contains(error->message, ".so"));
}

static const struct run_error *error_of_need(const struct trace *trace, const struct need *need)
{
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        string_list files =
            need_is_unmet(need) && is_about(error, need) ? error_files(error) : (string_list){0};
        list_each (file, &files)
            if (graph_path_owner(trace, file) == need->declarer)
                return error;
    }
    return NULL;
}

static struct finding *add_unmet(const struct trace *trace, finding_list *findings,
                                 const struct need *need, enum harm harm)
{
    struct finding *finding =
        finding_add(findings, FINDING_REQUIREMENT_UNMET, harm, "%s", need_sentence(need));
    string_list others = {0};
    need_list unmet = needs_unmet(trace, need->declarer);
    list_each (other, &unmet)
        if (!text_equal(other->name, need->name)) {
            strings_push_unique(&others, other->word);
            finding_evidence(finding, "%s", need_sentence(other));
        }
    if (need->extra)
        finding_because(finding, "It asks for that only with its extra [%s].", need->extra);
    if (others.count)
        finding_because(finding, "It also lacks %s.", phrase_list(&others, MOST_NAMED));
    if (!need->extra)
        finding->how = "A later install, --no-deps or a lock file passed over what it requires.";
    return finding;
}

static void fix_need(const struct trace *trace, struct finding *finding, const struct need *need)
{
    if (need->installed && !need->build)
        fix_fit(trace, &finding->fix, need->declarer, need->installed, need->versions);
    else
        fix_require_declared(trace, &finding->fix, need);
    finding_concerns_release(finding, need->installed);
}

/* A package passes over a CUDA plugin of another release, and runs on the CPU. */
static void check_plugin(const struct trace *trace, finding_list *findings, const struct need *need)
{
    if (!need->installed ||
        !text_matches(need->name, text_format("%s-cuda*", package_python_name(need->declarer))))
        return;
    struct finding *finding = add_unmet(trace, findings, need, HARM_REAL);
    finding_concerns(finding, SUBJECT_PACKAGE, need->declarer->record);
    fix_require_declared(trace, &finding->fix, need);
}

static void check_package(const struct trace *trace, finding_list *findings,
                          const struct package *package, const struct map *in_use)
{
    need_list unmet = needs_unmet(trace, package), candidates = unmet;
    need_list optional = needs_optional_unmet(trace, package);
    list_each (need, &optional) {
        list_push(&candidates, need);
        check_plugin(trace, findings, need);
    }
    list_each (need, &candidates) {
        const struct run_error *error = error_of_need(trace, need);
        if (!error)
            continue;
        struct finding *finding = add_unmet(trace, findings, need, HARM_NONE);
        finding_explains(finding, error);
        fix_need(trace, finding, need);
        return;
    }
    const struct need *suspect = NULL;
    list_each (need, &unmet)
        if (!suspect && need->installed && map_has(in_use, need->installed->record) &&
            (failed_to_load(trace, package, NULL) || failed_to_load(trace, need->installed, NULL)))
            suspect = need;
    if (!unmet.count)
        return;
    struct finding *finding = add_unmet(trace, findings, suspect ? suspect : unmet.items[0],
                                        suspect ? HARM_UNTIDY : HARM_NONE);
    finding_concerns(finding, SUBJECT_PACKAGE, package->record);
    if (suspect)
        fix_need(trace, finding, suspect);
}

/* A process that was not traced keeps no mark of an extension that failed to load. */
static void check_unseen_extension(const struct trace *trace, finding_list *findings,
                                   const struct package *package)
{
    const struct framework *torch = NULL;
    list_each (python, &trace->pythons)
        torch = torch ? torch : trace_imported(trace, python->process, "torch");
    const struct need *need =
        torch && package->has_binaries ? torch_need_against(trace, package, torch->version) : NULL;
    if (!need || !need->installed || !text_equal(need->installed->record, torch->package))
        return;
    struct finding *finding = finding_add(findings, FINDING_EXTENSION_TORCH_MISMATCH, HARM_LATENT,
                                          "%s", need_sentence(need));
    finding_because(finding,
                    "Its compiled part is not loaded in this process, and may have failed to.");
    fix_fit(trace, &finding->fix, package, need->installed, NULL);
}

void rule_requirement_unmet(const struct trace *trace, finding_list *findings)
{
    struct map in_use = packages_in_use(trace);
    list_each (package, &trace->packages)
        if (package->seen_from &&
            (trace->run.kind == RUN_DOCTOR ? package->seen_from->used
                                           : map_has(&in_use, package->record)))
            check_package(trace, findings, package, &in_use);
        else if (trace->run.kind == RUN_SNAPSHOT)
            check_unseen_extension(trace, findings, package);
}
