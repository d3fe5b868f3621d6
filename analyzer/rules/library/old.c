/* The right copy of a library loaded, and is too old for what uses it. */
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "rules/library/failure.h"
#include "rules/library/packages.h"
#include "rules/rule.h"
#include "words/owners.h"
#include "words/reasons.h"

/* The first GCC whose libstdc++ has each version, from its manual's "ABI Policy and Guidelines". */
static const struct {
    const char *version;
    int gcc;
} gcc_releases[] = {
    {"GLIBCXX_3.4.21", 5},  {"GLIBCXX_3.4.22", 6},  {"GLIBCXX_3.4.23", 7},  {"GLIBCXX_3.4.24", 7},
    {"GLIBCXX_3.4.25", 8},  {"GLIBCXX_3.4.26", 9},  {"GLIBCXX_3.4.27", 9},  {"GLIBCXX_3.4.28", 9},
    {"GLIBCXX_3.4.29", 11}, {"GLIBCXX_3.4.30", 12}, {"GLIBCXX_3.4.31", 13}, {"GLIBCXX_3.4.32", 13},
    {"GLIBCXX_3.4.33", 14}, {"GLIBCXX_3.4.34", 15}, {"CXXABI_1.3.9", 5},    {"CXXABI_1.3.10", 6},
    {"CXXABI_1.3.11", 7},   {"CXXABI_1.3.12", 9},   {"CXXABI_1.3.13", 11},  {"CXXABI_1.3.14", 13},
    {"CXXABI_1.3.15", 14},
};

/* nvJitLink names its functions after the release that brought them: __nvJitLinkCreate_12_4. */
static const char *release_in_name(const struct failure *failure, const struct file *provider)
{
    const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
    string_list words = text_words(symbol ? symbol->name : NULL, "_");
    int64_t major, minor;
    if (words.count < 3 || !text_to_integer(words.items[words.count - 2], &major) ||
        !text_to_integer(words.items[words.count - 1], &minor) ||
        major != version_part(provider->version, 0))
        return NULL;
    return text_format("%jd.%jd", (intmax_t)major, (intmax_t)minor);
}

static const char *how_it_was_found(const struct trace *trace, const struct provider *provider)
{
    return text_format("That copy was loaded for %s, through %s.",
                       words_file(trace, provider->requested_by),
                       words_source(provider->found_by, provider->tag_owner));
}

static void fix_old_provider(const struct trace *trace, struct finding *finding,
                             const struct failure *failure, const struct file *provider)
{
    const struct package *owner = trace_package(trace, provider->package);
    const struct replay *replay = list_first(&failure->diagnosis->replays);
    const char *minimum = release_in_name(failure, provider);
    const struct need *need = need_above(trace, owner);
    if (need) {
        finding->how = need_in_words(need);
        fix_require_declared(trace, &finding->fix, need);
    } else if (owner && owner->installer != INSTALLER_TOOLKIT) {
        finding->how = text_format("It belongs to %s.", words_package(owner));
        fix_raise(&finding->fix, owner, minimum);
    } else if (replay) {
        fix_by_replay(trace, &finding->fix, replay);
    } else {
        finding->fix.advice = text_format("Replace %s with %s.", provider->path,
                                          minimum ? text_format("%s or later", minimum)
                                                  : "the release that its user was built against");
    }
}

static void report_failure(const struct trace *trace, finding_list *findings,
                           const struct failure *failure)
{
    const struct provider *provider = failure_provider(failure);
    const struct file *file = trace_file(trace, provider->path);
    if (!file)
        return;
    const char *minimum = release_in_name(failure, file);
    struct finding *finding = finding_add(
        findings, FINDING_LIBRARY_TOO_OLD, HARM_REAL, "%s is too old for %s%s.",
        words_library(trace, file->path), words_user(trace, failure_user(trace, failure)),
        minimum ? text_format(", which needs %s", minimum) : "");
    finding_concerns(finding, SUBJECT_FILE, file->path);
    failure_show_need(trace, finding, failure);
    finding_evidence(finding, "%s", how_it_was_found(trace, provider));
    if (provider->better_copy)
        finding_evidence(finding, "%s has it, but is not the copy that loads",
                         provider->better_copy);
    fix_old_provider(trace, finding, failure, file);
    failure_attach(trace, finding, failure);
}

static void report_below_minimum(const struct trace *trace, finding_list *findings,
                                 const struct file *file)
{
    const struct need *need = need_above(trace, trace_package(trace, file->package));
    if (!need)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_LIBRARY_TOO_OLD, HARM_REAL, "%s is older than %s requires.",
                    words_library(trace, file->path), words_package(need->declarer));
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_because(finding, "%s", need_in_words(need));
    fix_require_declared(trace, &finding->fix, need);
}

/* The version of a package that merely bundles a library says nothing of that library. */
static bool is_packaged_alone(const struct trace *trace, const struct file *file)
{
    const struct package *owner = trace_package(trace, file->package);
    return owner && (component_is_packaged_as(file->component, owner->name) ||
                     text_equal(owner->name, "cudatoolkit"));
}

void rule_library_too_old(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_TOO_OLD, IMPACT_DEGRADED);
    list_each (failure, &failures)
        report_failure(trace, findings, failure);
    report_failed_lookup(trace, findings);
    struct map packages = {0};
    list_each (load, &trace->loads) {
        const struct file *file = load->failed ? NULL : trace_file(trace, load->path);
        if (file && file->component && !file->claims.count && is_packaged_alone(trace, file) &&
            map_add(&packages, file->package))
            report_below_minimum(trace, findings, file);
    }
}

/* 0 when a version is newer than the table. */
static int gcc_needed(const struct load_diagnosis *diagnosis)
{
    int newest = 0;
    list_each (version, &diagnosis->missing_versions) {
        int gcc = 0;
        array_each (row, gcc_releases)
            if (text_equal(row->version, version->name))
                gcc = row->gcc;
        if (!gcc)
            return 0;
        newest = gcc > newest ? gcc : newest;
    }
    return newest;
}

/* Preloading one library changes less than putting its whole folder ahead of the system's. */
static const struct replay *gentlest_replay(const struct load_diagnosis *diagnosis)
{
    list_each (replay, &diagnosis->replays)
        if (replay->change != CHANGE_ADD_LIBRARY_PATH)
            return replay;
    return list_first(&diagnosis->replays);
}

static void fix_old_runtime(const struct trace *trace, struct finding *finding,
                            const struct failure *failure, const struct provider *provider)
{
    const struct replay *replay = gentlest_replay(failure->diagnosis);
    const struct package *owner = trace_owner(trace, provider->path);
    const char *needer = words_user(trace, failure_needer(failure));
    int gcc = gcc_needed(failure->diagnosis);
    bool is_condas = owner && owner->installer == INSTALLER_CONDA;
    if (is_condas && gcc && !(replay && replay_drops(replay))) {
        finding->how = text_format("It belongs to %s, and %s was built with GCC %d or later.",
                                   words_package(owner), needer, gcc);
        const char *request = text_format("%s>=%d", owner->name, gcc);
        fix_require(&finding->fix, owner, (struct fix_request){.conda = request});
    } else if (replay) {
        fix_by_replay(trace, &finding->fix, replay);
    } else if (text_starts_with(failure->diagnosis->missing_versions.items[0]->name, "GLIBC_")) {
        finding->fix.advice = text_format("Use a build of %s for an older glibc, build it on this "
                                          "machine, or run in a container. Never replace glibc.",
                                          needer);
    } else {
        finding->fix.advice = text_format("Get a newer %s, from conda-forge or a newer compiler's "
                                          "module, and load it first. Leave the system's in place.",
                                          provider->name);
    }
}

void rule_system_library_too_old(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_SYSTEM_TOO_OLD, IMPACT_UNCLEAR);
    list_each (failure, &failures) {
        const struct provider *provider = failure_provider(failure);
        if (!provider)
            continue;
        struct finding *finding = finding_add(findings, FINDING_SYSTEM_LIBRARY_TOO_OLD, HARM_REAL,
                                              "The %s in %s is too old for %s.", provider->name,
                                              path_parent(provider->path),
                                              words_user(trace, failure_user(trace, failure)));
        finding_concerns(finding, SUBJECT_FILE, provider->path);
        failure_show_need(trace, finding, failure);
        finding_because(finding, "%s", how_it_was_found(trace, provider));
        if (provider->better_copy)
            finding_evidence(finding, "%s is new enough", provider->better_copy);
        fix_old_runtime(trace, finding, failure, provider);
        finding->innocent = "CUDA and the driver";
        failure_attach(trace, finding, failure);
    }
}
