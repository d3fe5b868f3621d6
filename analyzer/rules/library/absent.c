/* A library that the search did not find: it is elsewhere on the disk, or nowhere. */
#include "base/map.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "knowledge/frameworks.h"
#include "rules/library/failure.h"
#include "rules/library/packages.h"
#include "rules/library/supply.h"
#include "words/owners.h"
#include "words/phrases.h"

/* The libraries that one package lacks, over all its requests. */
struct shortage {
    bool is_off_path;
    enum harm harm;
    failure_list failures;
    missing_library_list libraries;
    struct map stems;
};
typedef LIST(struct shortage) shortage_list;

/* A copy in another installation does not excuse a declared dependency that is not installed. */
static bool is_within_reach(const struct trace *trace, const struct missing_library *library)
{
    const struct file *copy = trace_file(trace, list_first(&library->copies));
    const struct need *need = need_for_library(trace, library->needed_by, library->name);
    return copy && (!need || text_equal(copy->environment, need->declarer->environment));
}

static bool is_off_path(const struct trace *trace, const struct failure *failure)
{
    list_each (library, &failure->diagnosis->missing_libraries)
        if (!library_is_of_driver(library->name) && !is_within_reach(trace, library))
            return false;
    return true;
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

static void add_failure(const struct trace *trace, struct shortage *shortage,
                        struct failure *failure)
{
    shortage->harm = failure->impact == IMPACT_UNCLEAR ? HARM_NONE : HARM_REAL;
    list_push(&shortage->failures, failure);
    list_each (library, &failure->diagnosis->missing_libraries)
        if (!library_is_of_driver(library->name) &&
            (shortage->is_off_path || !is_within_reach(trace, library)))
            add_library(shortage, library);
}

static shortage_list gather_shortages(const struct trace *trace)
{
    shortage_list shortages = {0};
    struct map by_key = {0};
    failure_list failures = failures_with(trace, FAULT_ABSENT, IMPACT_UNCLEAR);
    list_each (failure, &failures) {
        /* Having looked for CUDA in vain is worth a note on any machine. */
        if (failure->impact == IMPACT_UNCLEAR && !load_seeks_cuda(trace, failure->load))
            continue;
        bool off_path = is_off_path(trace, failure);

        const char *key = text_format("%d %d %s", off_path, failure->impact == IMPACT_UNCLEAR,
                                      words_user(trace, failure_user(trace, failure)));
        struct shortage *shortage = map_get(&by_key, key);
        if (!shortage) {
            shortage = NEW(struct shortage);
            shortage->is_off_path = off_path;
            list_push(&shortages, shortage);
            map_put(&by_key, key, shortage);
        }
        add_failure(trace, shortage, failure);
    }
    return shortages;
}

static const char *shortage_subject(const struct shortage *shortage)
{
    string_list names = {0};
    list_each (library, &shortage->libraries)
        list_push(&names, library->name);
    return text_format("%s, which %s", phrase_list(&names, names.count > 2 ? 1 : 2),
                       names.count > 1 ? "are" : "is");
}

static struct finding *add_shortage(const struct trace *trace, finding_list *findings,
                                    const struct shortage *shortage, enum finding_id id,
                                    const char *state)
{
    const struct failure *first = shortage->failures.items[0];
    return finding_add(
        findings, id, shortage->harm, "%s %s %s %s.", words_user(trace, failure_user(trace, first)),
        shortage->harm == HARM_NONE ? "looked for" : "needs", shortage_subject(shortage), state);
}

static const char *asker_of(const struct trace *trace, const struct shortage *shortage)
{
    const struct failure *first = shortage->failures.items[0];
    return words_file(trace, first->load->path ? shortage->libraries.items[0]->needed_by
                                               : failure_user(trace, first));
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
    if (other)
        return text_format("Only %s is here, from %s.", words_file(trace, other),
                           trace_owner(trace, other) ? words_user(trace, other)
                                                     : path_parent(other));
    return "No copy was found.";
}

static void list_libraries(const struct trace *trace, struct finding *finding,
                           const struct shortage *shortage)
{
    const struct missing_library *first = shortage->libraries.items[0];
    finding_because(finding, "%s %s %s. %s", asker_of(trace, shortage),
                    shortage->harm == HARM_NONE ? "cannot use a GPU without" : "asks for",
                    first->name, whereabouts(trace, shortage, first));
    list_each (library, &shortage->libraries) {
        if (library != first)
            finding_evidence(finding, "It also asks for %s. %s", library->name,
                             whereabouts(trace, shortage, library));
        if (library->other_versions.count)
            finding_evidence(finding, "The nearest to %s is %s", library->name,
                             library->other_versions.items[0]);
        finding_concerns(finding, SUBJECT_TOPIC, library_stem(library->name));
    }
}

static void fix_off_path(const struct trace *trace, struct finding *finding,
                         const struct shortage *shortage)
{
    struct replay combined = {.change = CHANGE_ADD_LIBRARY_PATH};
    list_each (failure, &shortage->failures) {
        const struct replay *replay = list_first(&failure->diagnosis->replays);
        if (replay)
            list_each (entry, &replay->entries)
                strings_push_unique(&combined.entries, entry);
    }
    if (text_equal(library_framework(shortage->libraries.items[0]->name), "torch") &&
        trace->pythons.count)
        finding->fix.advice = "Import torch before this extension: that loads its libraries.";
    else if (combined.entries.count)
        fix_by_replay(trace, &finding->fix, &combined);
    else
        finding->fix.advice =
            "Putting that folder on LD_LIBRARY_PATH was tried in a replay of the "
            "search, and is not enough: install the library where its user looks.";
}

static struct finding *report_off_path(const struct trace *trace, finding_list *findings,
                                       const struct shortage *shortage)
{
    const char *copy = list_first(&shortage->libraries.items[0]->copies);
    const struct package *owner = trace_owner(trace, copy);
    struct finding *finding = add_shortage(trace, findings, shortage, FINDING_LIBRARY_OFF_PATH,
                                           "installed, but not where the loader looks");

    list_libraries(trace, finding, shortage);
    if (owner && (owner->installer == INSTALLER_PIP || owner->installer == INSTALLER_UV))
        finding->how = text_format("It came with %s. A wheel's folder is on no search path.",
                                   words_package(owner));
    else if (owner)
        finding->how = text_format("It came with %s.", words_package(owner));
    fix_off_path(trace, finding, shortage);
    const struct framework_kind *kind =
        framework_kind_named(library_framework(shortage->failures.items[0]->load->name));
    if (kind && kind->loading_hint)
        finding_evidence(finding, "%s", kind->loading_hint);
    if (library_component(copy) && finding->fix.steps.count)
        finding->innocent = "a missing system CUDA or cuDNN; nothing needs installing";
    return finding;
}

static struct finding *report_missing(const struct trace *trace, finding_list *findings,
                                      const struct shortage *shortage)
{
    struct finding *finding =
        add_shortage(trace, findings, shortage, FINDING_LIBRARY_MISSING, "missing");

    list_libraries(trace, finding, shortage);
    supply_libraries(trace, finding, shortage->failures.items[0], &shortage->libraries);
    return finding;
}

void rule_library_absent(const struct trace *trace, finding_list *findings)
{
    shortage_list shortages = gather_shortages(trace);
    list_each (shortage, &shortages) {
        struct finding *finding = shortage->is_off_path ? report_off_path(trace, findings, shortage)
                                                        : report_missing(trace, findings, shortage);
        list_each (failure, &shortage->failures)
            failure_attach(trace, finding, failure);
    }
}
