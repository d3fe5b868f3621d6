#include "rules/library/failure.h"

#include "knowledge/providers.h"

#define SYSTEM_VERSIONS "GLIBC_* GLIBCXX_* CXXABI_* GCC_[0-9]*"

/* ctypes and cffi ask for whoever called them, and for cffi only a traceback tells who that is. */
static const char *user_of(const struct trace *trace, const struct load *load)
{
    if (load->path || !text_starts_with(path_name(load->requested_by), "_cffi_backend"))
        return text_or(load->kind == LOAD_DLOPEN ? load->path : NULL, load_asker(load));
    const struct run_error *error = error_of_load(trace, load);
    return error ? last_of(file, error->files, !text_contains(file, "/cffi/")) : NULL;
}

/* The provider is the copy that the needer was installed with, so a better one is a stranger. */
static bool is_at_home(const struct trace *trace, const struct failure *failure)
{
    const struct provider *provider = failure->provider;
    const struct file *file = trace_file(trace, provider->path);
    const struct file *needer = trace_file(trace, failure->needer);
    const struct file *better = trace_file(trace, provider->better_copy);
    const char *home = file && needer ? needer->environment : NULL;
    if (home && better && text_equal(better->environment, home) && better->origin == needer->origin)
        return false;
    return (home && text_equal(file->environment, home)) ||
           (provider->tag_owner && text_equal(provider->requested_by, failure->needer));
}

static enum load_fault fault_of(const struct trace *trace, const struct failure *failure)
{
    const missing_library_list *missing = &failure->diagnosis->missing_libraries;
    const struct provider *provider = failure->provider;
    bool is_absent = any_of(library, *missing,
                            !library_is_of_driver(library->name) &&
                                !text_starts_with(library->name, "libnvrtc-builtins"));
    if (failure->diagnosis->damaged_files.count ||
        any_of(library, *missing, library->skipped && !library->copies.count))
        return FAULT_DAMAGED;
    if (!is_absent && (missing->count || library_is_of_driver(maybe(provider, name))))
        return FAULT_DRIVER;
    if (!is_absent && text_matches_any(maybe(failure->version, name), SYSTEM_VERSIONS))
        return FAULT_SYSTEM_TOO_OLD;
    if ((failure->replay && replay_drops(failure->replay)) ||
        (!is_absent && maybe(provider, better_copy) && !is_at_home(trace, failure)))
        return FAULT_SHADOWED;
    if (is_absent)
        return FAULT_ABSENT;
    /* A C++ function with another signature is as likely too new. A framework has its own rules. */
    bool is_too_old = provider && !library_framework(provider->name) &&
                      (failure->version || library_component(provider->name) ||
                       !(failure->symbol->demangled && failure->symbol->nearest));
    return is_too_old ? FAULT_TOO_OLD : FAULT_OTHER;
}

/* libmpi.so.40 and libmpich.so.12 are one thing, and so are libcodec6.so and libcodec7.so. */
static const char *thing_of(const struct load *load)
{
    const char *name = path_name(load->name);
    string_list letters = text_words(text_slice(name, strcspn(name, ".")), "0123456789");
    return text_format("%d %s %s %s", load->process, text_or(load_asker(load), ""),
                       text_starts_with(name, "lib") ? "" : path_parent(load->name),
                       maybe(library_provider_of(name), title) ?: text_join(&letters, ""));
}

/* A file that was found got further than a name, and one with all its libraries further still. */
static int progress_of(const struct load *load)
{
    const missing_library_list *missing = &load->diagnosis->missing_libraries;
    return 1 + (load->path != NULL) + 2 * !any_of(library, *missing, !library->copies.count) +
           !missing->count;
}

static failure_list attempts_by_thing(const struct trace *trace)
{
    failure_list failures = {0};
    struct map by_thing = {0};
    list_each (load, &trace->loads) {
        if (!load->diagnosis)
            continue;
        bool is_attempt = load->diagnosis->stage == STAGE_DLOPEN && !load->recovered &&
                          (load->error || load->diagnosis->message);
        const char *thing = is_attempt ? thing_of(load) : text_format("%zu", load_index);
        struct failure *failure = map_get(&by_thing, thing) ?: NEW(struct failure);
        if (!failure->attempts.count)
            list_push(&failures, failure);
        map_put(&by_thing, thing, failure);
        list_push(&failure->attempts, load);
    }
    return failures;
}

static bool another_attempt_worked(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *start = text_slice(path_name(load->name), strlen("lib.."));
    return process &&
           any_of(other, process->loads,
                  !other->failed && other->kind == LOAD_DLOPEN && other->time_ns > load->time_ns &&
                      text_starts_with(path_name(other->name), start) &&
                      text_equal(thing_of(other), thing_of(load)));
}

static void describe(struct failure *failure)
{
    failure->load = best_of(attempt, failure->attempts, progress_of(attempt));
    const struct load_diagnosis *diagnosis = failure->diagnosis = failure->load->diagnosis;
    failure->library = list_first(&diagnosis->missing_libraries);
    failure->version = list_first(&diagnosis->missing_versions);
    failure->symbol = list_first(&diagnosis->missing_symbols);
    failure->replay = list_first(&diagnosis->replays);
    const struct missing_version *version = failure->version;
    failure->provider = diagnosis_provider(diagnosis, version ? version->provider
                                                              : maybe(failure->symbol, provider));
    failure->needer = version ? version->needed_by : maybe(failure->symbol, needed_by);
}

failure_list failures_with(const struct trace *trace, unsigned faults, enum impact least)
{
    failure_list all = attempts_by_thing(trace), failures = {0};
    list_each (failure, &all) {
        describe(failure);
        if (!(fault_of(trace, failure) & faults))
            continue;
        failure->user = user_of(trace, failure->load);
        list_each (attempt, &failure->attempts) {
            enum impact impact = load_impact(trace, attempt);
            failure->impact = impact > failure->impact ? impact : failure->impact;
        }
        if (failure->impact >= least &&
            (failure->impact != IMPACT_UNCLEAR || !another_attempt_worked(trace, failure->load)))
            list_push(&failures, failure);
    }
    return failures;
}

void failure_attach(struct finding *finding, const struct failure *failure)
{
    const struct process *process = trace_process(finding->trace, failure->load->process);
    enum failure_stage stage = failure->diagnosis->stage;
    bool is_first = finding->fault.loads.count == 0;
    list_each (attempt, &failure->attempts)
        finding_cite_request(finding, attempt);
    finding->fault.denies_gpu |= failure->impact == IMPACT_DEGRADED && stage == STAGE_DLOPEN;
    if (!is_first)
        return;
    if (failure->load->error)
        finding_evidence(finding, "The loader said: %s", failure->load->error);
    const char *program = process ? words_file(finding->trace, process->executable) : "The program";
    if (stage == STAGE_CALL)
        finding_because(finding, "That %s died calling it is inferred from exit status 127.",
                        program);
    else if (stage == STAGE_STARTUP && failure->impact != IMPACT_FATAL)
        finding_because(finding, "So %s could not start, though the run went on.", program);
    else if (failure->impact == IMPACT_DEGRADED)
        finding_because(finding, "The program went on without it, %s.",
                        ending_of(finding->trace)->failed ? "and later failed"
                                                          : "perhaps on the CPU");
}

void failure_show_need(struct finding *finding, const struct failure *failure)
{
    const struct missing_version *version = failure->version;
    const struct missing_symbol *first = failure->symbol;
    const char *needer = words_file(finding->trace, failure->needer);
    const char *copy = maybe(failure->provider, path);
    if (copy)
        finding_evidence(finding, "The copy that loaded is %s", copy);
    if (version)
        finding_because(finding, "%s needs version %s%s.", needer, version->name,
                        version->newest ? text_format(", and this copy ends at %s", version->newest)
                                        : "");
    if (version || !first)
        return;
    if (copy)
        finding_because(finding, "%s needs %s that this %s lacks.", needer,
                        phrase_count((size_t)failure->diagnosis->missing_symbol_count, "symbol"),
                        words_file(finding->trace, copy));
    else
        finding_because(finding, "None of the libraries of %s has %s.", needer,
                        text_or(first->demangled, first->name));
    if (first->demangled)
        finding_evidence(finding, "It needs %s", first->demangled);
    if (first->nearest)
        finding_evidence(finding, "The nearest that is there is %s", first->nearest);
    list_each (symbol, &failure->diagnosis->missing_symbols)
        finding_evidence(finding, "%s needs %s", path_name(symbol->needed_by), symbol->name);
}
