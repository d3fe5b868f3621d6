/* A library that the search did not find: it is elsewhere on the disk, or nowhere. */
#include "knowledge/frameworks.h"
#include "rules/library/failure.h"

/* The libraries that one package lacks, over all its requests. */
struct shortage {
    bool is_off_path;
    bool only_looked;
    failure_list failures;
    missing_library_list libraries;
    struct map stems;
};
typedef LIST(struct shortage) shortage_list;

/* A copy in another installation does not excuse a declared dependency that is not installed. */
static bool is_within_reach(const struct trace *trace, const struct missing_library *library)
{
    const struct file *copy = trace_file(trace, list_first(&library->copies));
    const struct need *need = need_for_library(trace, library);
    return copy && (!need || text_equal(copy->environment, need->declarer->environment));
}

/* A program may try several names for one library, and before them what is no library's name. */
static void add_library(struct shortage *shortage, struct missing_library *library)
{
    const struct missing_library *first = list_first(&shortage->libraries);
    if (first && !library_stem(first->name))
        shortage->libraries.count = 0;
    else if (first && !library_stem(library->name))
        return;
    if (map_add(&shortage->stems, text_or(library_stem(library->name), library->name)) ||
        !shortage->libraries.count)
        list_push(&shortage->libraries, library);
}

static shortage_list shortages_of(const struct trace *trace)
{
    shortage_list shortages = {0};
    struct map by_key = {0};
    failure_list failures = failures_with(trace, FAULT_ABSENT, IMPACT_UNCLEAR);
    list_each (failure, &failures) {
        /* Having looked for CUDA in vain is worth a note on any machine. */
        bool only_looked = failure->impact == IMPACT_UNCLEAR;
        if (only_looked && !load_seeks_cuda(trace, failure->load))
            continue;
        missing_library_list missing = those_of(library, failure->diagnosis->missing_libraries,
                                                !library_is_of_driver(library->name));
        missing_library_list absent = those_of(library, missing, !is_within_reach(trace, library));
        const char *key =
            text_format("%d %d %s", !absent.count, only_looked, words_user(trace, failure->user));
        struct shortage *shortage =
            map_get(&by_key, key)
                ?: NEW_WITH(struct shortage, !absent.count, .only_looked = only_looked);
        if (!shortage->failures.count)
            list_push(&shortages, shortage);
        map_put(&by_key, key, shortage);
        list_push(&shortage->failures, failure);
        list_each (library, absent.count ? &absent : &missing)
            add_library(shortage, library);
    }
    return shortages;
}

static const char *whereabouts(const struct trace *trace, const struct shortage *shortage,
                               const struct missing_library *library)
{
    const char *copy = list_first(&library->copies), *other = list_first(&library->other_versions);
    if (shortage->is_off_path)
        return text_format("It is in %s, which is not searched.", path_parent(copy));
    if (library->blocked)
        return text_format("%s is a broken link, or cannot be read.", library->blocked);
    if (copy)
        return text_format("The only copy is outside this environment, in %s.", path_parent(copy));
    if (!other)
        return "No copy was found.";
    return text_format("Only %s is here, from %s.", words_file(trace, other),
                       trace_owner(trace, other) ? words_user(trace, other) : path_parent(other));
}

static void explain_off_path(const struct trace *trace, struct finding *finding,
                             const struct shortage *shortage)
{
    const struct missing_library *first = shortage->libraries.items[0];
    const struct package *owner = trace_owner(trace, list_first(&first->copies));
    if (owner)
        finding->how =
            text_format("It came with %s.%s", words_package(owner),
                        package_is_wheel(owner) ? " A wheel's folder is on no search path." : "");
    struct replay combined = {.change = CHANGE_ADD_LIBRARY_PATH};
    list_each (failure, &shortage->failures)
        if (failure->replay)
            list_each (entry, &failure->replay->entries)
                strings_push_unique(&combined.entries, entry);
    if (text_equal(library_framework(first->name), "torch") && trace->pythons.count)
        finding->fix.advice = "Import torch before this extension: that loads its libraries.";
    else if (combined.entries.count)
        fix_by_replay(&finding->fix, &combined);
    else
        finding->fix.advice =
            "Putting that folder on LD_LIBRARY_PATH was tried in a replay of the "
            "search, and is not enough: install the library where its user looks.";
    const char *framework = library_framework(shortage->failures.items[0]->load->name);
    strings_push_unique(&finding->evidence, maybe(framework_kind_named(framework), loading_hint));
    if (library_component(list_first(&first->copies)) && finding->fix.steps.count)
        finding->innocent = "a missing system CUDA or cuDNN; nothing needs installing";
}

RULE(rule_library_absent, shortage, shortages_of(trace))
{
    const struct failure *failure = shortage->failures.items[0];
    const struct missing_library *first = shortage->libraries.items[0];
    string_list names = texts_of(library, shortage->libraries, library->name);
    finding_add(finding, shortage->is_off_path ? FINDING_LIBRARY_OFF_PATH : FINDING_LIBRARY_MISSING,
                shortage->only_looked ? HARM_NONE : HARM_REAL, "%s %s %s, which %s %s.",
                words_user(trace, failure->user), shortage->only_looked ? "looked for" : "needs",
                phrase_list(&names, names.count > 2 ? 1 : 2), names.count > 1 ? "are" : "is",
                shortage->is_off_path ? "installed, but not where the loader looks" : "missing");
    finding_because(finding, "%s %s %s. %s",
                    words_file(trace, failure->load->path ? first->needed_by : failure->user),
                    shortage->only_looked ? "cannot use a GPU without" : "asks for", first->name,
                    whereabouts(trace, shortage, first));
    list_each (library, &shortage->libraries) {
        if (library != first)
            finding_evidence(finding, "It also asks for %s. %s", library->name,
                             whereabouts(trace, shortage, library));
        if (library->other_versions.count)
            finding_evidence(finding, "The nearest to %s is %s", library->name,
                             library->other_versions.items[0]);
        finding_concerns(finding, SUBJECT_TOPIC, library_stem(library->name));
    }
    if (shortage->is_off_path)
        explain_off_path(trace, finding, shortage);
    else
        supply_libraries(finding, failure, shortage->libraries);
    list_each (each, &shortage->failures)
        failure_attach(finding, each);
}
