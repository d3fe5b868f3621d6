/* The right copy of a library loaded, and is too old for what uses it. */
#include "rules/library/failure.h"

/* Between the library and the symbol, in dlsym's error. */
#define LOOKUP_ERROR ": undefined symbol: "

/* nvJitLink names its functions after the release that brought them: __nvJitLinkCreate_12_4. */
static const char *release_in_name(const char *symbol, const struct file *provider)
{
    const char *major = text_format("%ld", version_part(provider->version, 0));
    const char *minor = text_after(symbol, text_format("_%s_", major));
    int64_t number;
    return minor && text_to_integer(minor, &number) ? text_format("%s.%s", major, minor) : NULL;
}

/* A dependency on its package, by another that the run used, that asks for a later version. */
static const struct need *need_above(const struct trace *trace, const struct file *library)
{
    return first_of(
        need, needs_on(trace, trace_package(trace, library->package)),
        need->state == NEED_TOO_OLD &&
            any_of(file, trace->files, text_equal(file->package, need->declarer->record)));
}

static const char *how_it_was_found(const struct trace *trace, const struct provider *provider)
{
    return text_format("That copy was loaded for %s, through %s.",
                       words_file(trace, provider->requested_by),
                       words_source(provider->found_by, provider->tag_owner));
}

static void report_failure(const struct trace *trace, struct finding *finding,
                           const struct failure *failure)
{
    const struct file *file = trace_file(trace, failure->provider->path);
    if (!file)
        return;
    const char *minimum = release_in_name(maybe(failure->symbol, name), file);
    finding_add(finding, FINDING_LIBRARY_TOO_OLD, HARM_REAL, "%s is too old for %s%s.",
                words_library(trace, file->path), words_user(trace, failure->user),
                minimum ? text_format(", which needs %s", minimum) : "");
    finding_concerns(finding, SUBJECT_FILE, file->path);
    failure_show_need(finding, failure);
    list_push(&finding->evidence, how_it_was_found(trace, failure->provider));
    if (failure->provider->better_copy)
        finding_evidence(finding, "%s has it, but is not the copy that loads",
                         failure->provider->better_copy);
    const struct package *owner = trace_package(trace, file->package);
    const struct need *need = need_above(trace, file);
    if (need) {
        finding->how = need_in_full(need);
        fix_require_declared(&finding->fix, need);
    } else if (owner && owner->installer != INSTALLER_TOOLKIT) {
        finding->how = text_format("It belongs to %s.", words_package(owner));
        fix_raise(&finding->fix, owner, minimum);
    } else if (failure->replay) {
        fix_by_replay(&finding->fix, failure->replay);
    } else {
        fix_advise(&finding->fix, "Replace %s with %s.", file->path,
                   minimum ? text_format("%s or later", minimum)
                           : "the release that its user was built against");
    }
    failure_attach(finding, failure);
}

/* It lacks a function that the program looked up with ctypes, whose error names it as opened. */
static void check_lookup(const struct trace *trace, struct finding *finding,
                         const struct run_error *error)
{
    const char *opened = path_normalize(text_before(error->message, LOOKUP_ERROR));
    const struct load *load =
        first_of(each, trace->loads,
                 !each->failed && each->opened && text_equal(path_normalize(each->opened), opened));
    const struct file *file = trace_file(trace, maybe(load, path));
    if (!file || !file->component)
        return;
    bool is_driver = library_is_of_driver(file->path);
    finding_add(finding, is_driver ? FINDING_DRIVER_TOO_OLD : FINDING_LIBRARY_TOO_OLD, HARM_FATAL,
                "%s lacks %s, which the program calls.", words_library(trace, file->path),
                text_after(error->message, LOOKUP_ERROR));
    finding->fault.error = error;
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_because(finding, "The copy that loaded is %s.", file->path);
    const struct need *need = need_above(trace, file);
    if (need)
        fix_require_declared(&finding->fix, need);
    finding->fix.otherwise =
        text_format("Use a release of %s that has it, which is most often a newer one.",
                    is_driver ? "the driver" : words_owner(trace, file->path));
}

/* The version of a package that merely bundles a library says nothing of that library. */
static bool is_packaged_alone(const struct trace *trace, const struct file *file)
{
    const char *owner = file && file->component && !file->claims.count
                            ? maybe(trace_package(trace, file->package), name)
                            : NULL;
    return owner &&
           (component_is_packaged_as(file->component, owner) || text_equal(owner, "cudatoolkit"));
}

void rule_library_too_old(const struct trace *trace, struct finding *finding)
{
    failure_list failures = failures_with(trace, FAULT_TOO_OLD, IMPACT_DEGRADED);
    list_each (failure, &failures)
        report_failure(trace, finding, failure);
    const struct run_error *error = ending_error_with(trace, LOOKUP_ERROR);
    if (error && text_equal(error->type, "AttributeError"))
        check_lookup(trace, finding, error);
    struct map seen = {0};
    list_each (load, &trace->loads) {
        const struct file *file = load->failed ? NULL : trace_file(trace, load->path);
        const struct need *need = is_packaged_alone(trace, file) && map_add(&seen, file->package)
                                      ? need_above(trace, file)
                                      : NULL;
        if (!need)
            continue;
        finding_add(finding, FINDING_LIBRARY_TOO_OLD, HARM_REAL, "%s is older than %s requires.",
                    words_library(trace, file->path), words_package(need->declarer));
        finding_concerns(finding, SUBJECT_FILE, file->path);
        list_push(&finding->because, need_in_full(need));
        fix_require_declared(&finding->fix, need);
    }
}

/* The first GCC whose libstdc++ has each version, from its manual's "ABI Policy and Guidelines". */
static const char *const versions_by_gcc[] = {
    [5] = "GLIBCXX_3.4.21 CXXABI_1.3.9",
    [6] = "GLIBCXX_3.4.22 CXXABI_1.3.10",
    [7] = "GLIBCXX_3.4.2[34] CXXABI_1.3.11",
    [8] = "GLIBCXX_3.4.25",
    [9] = "GLIBCXX_3.4.2[678] CXXABI_1.3.12",
    [11] = "GLIBCXX_3.4.29 CXXABI_1.3.13",
    [12] = "GLIBCXX_3.4.30",
    [13] = "GLIBCXX_3.4.3[12] CXXABI_1.3.14",
    [14] = "GLIBCXX_3.4.33 CXXABI_1.3.15",
    [15] = "GLIBCXX_3.4.34",
};

/* 0 when a version is not in the table. */
static size_t gcc_needed(missing_version_list versions)
{
    size_t newest = 0, known = 0;
    for (size_t gcc = 0; gcc < ARRAY_COUNT(versions_by_gcc); gcc++) {
        size_t count =
            count_of(version, versions, text_matches_any(version->name, versions_by_gcc[gcc]));
        newest = count ? gcc : newest;
        known += count;
    }
    return known == versions.count ? newest : 0;
}

RULE(rule_system_library_too_old, failure,
     failures_with(trace, FAULT_SYSTEM_TOO_OLD, IMPACT_UNCLEAR))
{
    const struct provider *provider = failure->provider;
    if (!provider)
        return;
    finding_add(finding, FINDING_SYSTEM_LIBRARY_TOO_OLD, HARM_REAL,
                "The %s in %s is too old for %s.", provider->name, path_parent(provider->path),
                words_user(trace, failure->user));
    finding_concerns(finding, SUBJECT_FILE, provider->path);
    failure_show_need(finding, failure);
    list_push(&finding->because, how_it_was_found(trace, provider));
    if (provider->better_copy)
        finding_evidence(finding, "%s is new enough", provider->better_copy);
    finding->innocent = "CUDA and the driver";
    failure_attach(finding, failure);
    /* Preloading one library changes less than putting its whole folder ahead of the system's. */
    const struct replay *replay =
        first_of(each, failure->diagnosis->replays, each->change != CHANGE_ADD_LIBRARY_PATH)
            ?: failure->replay;
    const struct package *owner = trace_owner(trace, provider->path);
    const char *needer = words_user(trace, failure->needer);
    size_t gcc = gcc_needed(failure->diagnosis->missing_versions);
    if (package_is_conda(owner) && gcc && !(replay && replay_drops(replay))) {
        finding->how = text_format("It belongs to %s, and %s was built with GCC %zu or later.",
                                   words_package(owner), needer, gcc);
        fix_require(&finding->fix, owner, NULL, text_format("%s>=%zu", owner->name, gcc));
    } else if (replay) {
        fix_by_replay(&finding->fix, replay);
    } else if (text_starts_with(failure->version->name, "GLIBC_")) {
        fix_advise(&finding->fix,
                   "Use a build of %s for an older glibc, build it on this machine, or run in a "
                   "container. Never replace glibc.",
                   needer);
    } else {
        fix_advise(&finding->fix,
                   "Get a newer %s, from conda-forge or a newer compiler's module, and load it "
                   "first. Leave the system's in place.",
                   provider->name);
    }
}
