#include "rules/library/failure.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/quotes.h"
#include "knowledge/components.h"
#include "knowledge/providers.h"
#include "words/owners.h"
#include "words/phrases.h"

bool version_is_of_system(const char *version)
{
    return text_matches_any(version, "GLIBC_* GLIBCXX_* CXXABI_* GCC_[0-9]*");
}

const struct provider *failure_provider(const struct failure *failure)
{
    const struct missing_version *version = list_first(&failure->diagnosis->missing_versions);
    const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
    const char *path = version ? version->provider : symbol ? symbol->provider : NULL;
    return diagnosis_provider(failure->diagnosis, path);
}

const char *failure_needer(const struct failure *failure)
{
    const struct missing_version *version = list_first(&failure->diagnosis->missing_versions);
    const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
    return version ? version->needed_by : symbol ? symbol->needed_by : NULL;
}

/* NULL when no traceback tells. */
static const char *caller_of_cffi(const struct trace *trace, const struct load *load)
{
    const struct run_error *error = error_of_load(trace, load);
    string_list files = error ? error_files(error) : (string_list){0};
    const char *caller = NULL;
    list_each (file, &files)
        caller = text_contains(file, "/cffi/") ? caller : file;
    return caller;
}

/* ctypes and cffi ask for whoever called them. */
const char *failure_user(const struct trace *trace, const struct failure *failure)
{
    const struct load *load = failure->load;
    if (!load->path && text_starts_with(path_name(load->requested_by), "_cffi_backend"))
        return caller_of_cffi(trace, load);
    return text_or(load->kind == LOAD_DLOPEN ? load->path : NULL,
                   text_or(load->python_caller, load->requested_by));
}

/* The provider is the copy that the needer was installed with, so a better one is a stranger. */
static bool is_at_home(const struct trace *trace, const struct provider *provider,
                       const char *needer_path)
{
    const struct file *file = trace_file(trace, provider->path);
    const struct file *needer = trace_file(trace, needer_path);
    const struct file *better = trace_file(trace, provider->better_copy);
    if (file && needer && better && needer->environment &&
        text_equal(better->environment, needer->environment) && better->origin == needer->origin)
        return false;
    if (file && needer && file->environment && text_equal(file->environment, needer->environment))
        return true;
    return provider->tag_owner && text_equal(provider->requested_by, needer_path);
}

static bool is_shadowed(const struct trace *trace, const struct failure *failure)
{
    const struct replay *replay = list_first(&failure->diagnosis->replays);
    if (replay && replay_drops(replay))
        return true;
    const struct provider *provider = failure_provider(failure);
    return !failure->diagnosis->missing_libraries.count && provider && provider->better_copy &&
           !is_at_home(trace, provider, failure_needer(failure));
}

/* A C++ function with another signature is as likely too new, and a framework's is its own affair.
 */
static bool is_too_old(const struct failure *failure)
{
    const struct provider *provider = failure_provider(failure);
    const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
    if (!provider || library_framework(provider->name))
        return false;
    return failure->diagnosis->missing_versions.count || library_component(provider->name) ||
           !(symbol->demangled && symbol->nearest);
}

static enum load_fault fault_of(const struct trace *trace, const struct failure *failure)
{
    const struct load_diagnosis *diagnosis = failure->diagnosis;
    size_t absent = 0;
    list_each (library, &diagnosis->missing_libraries) {
        if (library->skipped && !library->copies.count)
            return FAULT_DAMAGED;
        absent += !library_is_of_driver(library->name) &&
                  !text_starts_with(library->name, "libnvrtc-builtins");
    }
    if (diagnosis->damaged_files.count)
        return FAULT_DAMAGED;
    const struct missing_version *version = list_first(&diagnosis->missing_versions);
    const struct provider *provider = failure_provider(failure);
    if (!absent &&
        (diagnosis->missing_libraries.count || (provider && library_is_of_driver(provider->name))))
        return FAULT_DRIVER;
    if (!absent && version && version_is_of_system(version->name))
        return FAULT_SYSTEM_TOO_OLD;
    if (is_shadowed(trace, failure))
        return FAULT_SHADOWED;
    if (absent)
        return FAULT_ABSENT;
    return is_too_old(failure) ? FAULT_TOO_OLD : FAULT_OTHER;
}

/* libmpi.so.40 and libmpich.so.12 are one thing, and so are libcodec6.so and libcodec7.so. */
static const char *thing_of(const struct load *load)
{
    const struct library_provider *provider = library_provider_of(load->name);
    const char *name = path_name(load->name);
    string_list letters = text_words(text_slice(name, strcspn(name, ".")), "0123456789");
    return text_format("%d %s %s %s", load->process,
                       text_or(load->python_caller, text_or(load->requested_by, "")),
                       text_starts_with(name, "lib") ? "" : path_parent(load->name),
                       provider ? provider->title : text_join(&letters, ""));
}

/* A file that was found got further than a name, and one with all its libraries further still. */
static int progress_of(const struct load *load)
{
    bool is_on_disk = true;
    list_each (library, &load->diagnosis->missing_libraries)
        is_on_disk &= library->copies.count > 0;
    return (load->path != NULL) + 2 * is_on_disk + !load->diagnosis->missing_libraries.count;
}

static failure_list furthest_attempts(const struct trace *trace)
{
    failure_list failures = {0};
    struct map by_thing = {0};
    list_each (load, &trace->loads) {
        if (!load->diagnosis)
            continue;
        bool is_attempt = load->diagnosis->stage == STAGE_DLOPEN && !load->recovered &&
                          (load->error || load->diagnosis->message);
        struct failure *failure = is_attempt ? map_get(&by_thing, thing_of(load)) : NULL;
        if (!failure) {
            failure = NEW(struct failure);
            list_push(&failures, failure);
            if (is_attempt)
                map_put(&by_thing, thing_of(load), failure);
        }
        list_push(&failure->attempts, load);
        if (!failure->load || progress_of(load) > progress_of(failure->load)) {
            failure->load = load;
            failure->diagnosis = load->diagnosis;
        }
    }
    return failures;
}

static bool another_attempt_worked(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *start = text_slice(path_name(load->name), strlen("lib.."));
    if (process)
        list_each (other, &process->loads)
            if (!other->failed && other->kind == LOAD_DLOPEN && other->time_ns > load->time_ns &&
                text_starts_with(path_name(other->name), start) &&
                text_equal(thing_of(other), thing_of(load)))
                return true;
    return false;
}

failure_list failures_with(const struct trace *trace, enum load_fault fault, enum impact least)
{
    failure_list failures = {0}, all = furthest_attempts(trace);
    list_each (failure, &all) {
        if (fault_of(trace, failure) != fault)
            continue;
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

void failure_attach(const struct trace *trace, struct finding *finding,
                    const struct failure *failure)
{
    const struct load *load = failure->load;
    const struct process *process = trace_process(trace, load->process);
    bool is_first = finding->fault.loads.count == 0;
    list_each (attempt, &failure->attempts)
        finding_cite_request(finding, trace, attempt);
    finding->fault.denies_gpu |=
        failure->impact == IMPACT_DEGRADED && failure->diagnosis->stage == STAGE_DLOPEN;
    if (!is_first)
        return;
    if (load->error)
        finding_evidence(finding, "The loader said: %s", load->error);
    const char *program = process ? words_file(trace, process->executable) : "The program";
    if (failure->diagnosis->stage == STAGE_CALL)
        finding_because(finding, "That %s died calling it is inferred from exit status 127.",
                        program);
    else if (failure->diagnosis->stage == STAGE_STARTUP && failure->impact != IMPACT_FATAL)
        finding_because(finding, "So %s could not start, though the run went on.", program);
    else if (failure->impact == IMPACT_DEGRADED && ending_of(trace)->failed)
        finding_because(finding, "The program went on without it, and later failed.");
    else if (failure->impact == IMPACT_DEGRADED)
        finding_because(finding, "The program went on without it, perhaps on the CPU.");
}

static void show_symbols(struct finding *finding, const struct load_diagnosis *diagnosis)
{
    const struct missing_symbol *first = list_first(&diagnosis->missing_symbols);
    if (first->demangled)
        finding_evidence(finding, "It needs %s", first->demangled);
    if (first->nearest)
        finding_evidence(finding, "The nearest that is there is %s", first->nearest);
    list_each (symbol, &diagnosis->missing_symbols)
        finding_evidence(finding, "%s needs %s", path_name(symbol->needed_by), symbol->name);
}

void failure_show_need(const struct trace *trace, struct finding *finding,
                       const struct failure *failure)
{
    const struct missing_version *version = list_first(&failure->diagnosis->missing_versions);
    const struct provider *provider = failure_provider(failure);
    if (!failure_needer(failure))
        return;
    const char *needer = words_file(trace, failure_needer(failure));
    if (provider)
        finding_evidence(finding, "The copy that loaded is %s", provider->path);
    if (version) {
        finding_because(finding, "%s needs version %s%s.", needer, version->name,
                        version->newest ? text_format(", and this copy ends at %s", version->newest)
                                        : "");
        return;
    }
    const struct missing_symbol *first = list_first(&failure->diagnosis->missing_symbols);
    if (provider)
        finding_because(finding, "%s needs %s that this %s lacks.", needer,
                        phrase_count((size_t)failure->diagnosis->missing_symbol_count, "symbol"),
                        words_file(trace, provider->path));
    else
        finding_because(finding, "None of the libraries of %s has %s.", needer,
                        text_or(first->demangled, first->name));
    show_symbols(finding, failure->diagnosis);
}
