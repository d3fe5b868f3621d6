#include "blame/impact.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "blame/quotes.h"
#include "knowledge/components.h"
#include "knowledge/providers.h"

/* A program that dies of a failed load does so at once, give or take a traceback and a shutdown. */
#define LONGEST_DEATH_NS (30 * NANOSECONDS_PER_SECOND)

bool library_is_of_driver(const char *name)
{
    return component_kind(library_component(name)) == COMPONENT_DRIVER;
}

static size_t index_in_process(const struct process *process, const struct load *load)
{
    size_t index = 0;
    while (index < process->loads.count && process->loads.items[index] != load)
        index++;
    return index;
}

load_list load_failures_of(const struct trace *trace, const struct load *load)
{
    load_list failures = {0};
    const struct process *process = trace_process(trace, load->process);
    list_push(&failures, (struct load *)load);
    if (!process)
        return failures;
    for (size_t index = index_in_process(process, load) + 1; index < process->loads.count;
         index++) {
        struct load *next = process->loads.items[index];
        if (!next->failed || next->kind != LOAD_NEEDED || next->diagnosis)
            break;
        list_push(&failures, next);
    }
    return failures;
}

static bool needs_optional_library(const struct load *load)
{
    list_each (library, &load->diagnosis->missing_libraries)
        if (library_is_tried_only(library->name))
            return true;
    return false;
}

static bool runs_python(const struct trace *trace, const struct process *process)
{
    list_each (python, &trace->pythons)
        if (python->process == process->id)
            return true;
    return text_starts_with(path_name(process->executable), "python");
}

/* libc loads its unwinder and its message converters while a program dies. */
static bool is_libcs_own(const struct load *load)
{
    return load->kind == LOAD_DLOPEN &&
           (!load->requested_by ||
            text_matches_any(path_name(load->requested_by), "libc.so.* libc-2.* libpthread*"));
}

/* The program asked for nothing more, but for other names or builds of it, or the driver. */
static bool is_last_request(const struct process *process, const struct load *load)
{
    for (size_t index = process->loads.count; index-- > 0;) {
        const struct load *later = process->loads.items[index];
        if (later == load)
            return true;
        bool is_sibling = load_is_of_package(load) && text_equal(source_import_name(later->path),
                                                                 source_import_name(load->path));
        bool is_retry =
            later->failed && (is_sibling || library_is_of_driver(later->name) ||
                              text_equal(library_stem(later->name), library_stem(load->name)));
        if (later->kind == LOAD_DLOPEN && !is_retry && !is_libcs_own(later))
            break;
    }
    return false;
}

static bool is_cut_short(const struct load *load)
{
    const struct damaged_file *damaged = list_first(&load->diagnosis->damaged_files);
    return damaged && damaged->damage == DAMAGE_TRUNCATED && !load->error;
}

bool load_seeks_cuda(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *family = component_family(library_component(load->name));
    if (!process || !component_is_essential(library_component(load->name)) ||
        library_component(load->requested_by))
        return false;
    list_each (other, &process->loads)
        if (!other->failed && text_equal(component_family(library_component(other->name)), family))
            return false;
    return true;
}

static bool is_installed_for_run(const struct trace *trace, const struct missing_library *library)
{
    list_each (path, &library->copies) {
        const struct file *copy = trace_file(trace, path);
        const struct environment *home = copy ? trace_environment(trace, copy->environment) : NULL;
        if (home && home->used)
            return true;
    }
    return false;
}

/* A bare dlopen of a CUDA library may be only a survey of what is there. It is taken as meant
 * when there is a GPU to lose, or when a copy was installed for the program. */
static bool is_meant(const struct trace *trace, const struct missing_library *library)
{
    return (library->copies.count && !trace->pythons.count) ||
           is_installed_for_run(trace, library) || ending_of(trace)->has_gpu;
}

static bool is_cuda_or_framework(const char *name)
{
    return library_framework(name) || (library_component(name) && !library_is_of_driver(name));
}

static bool lacks_cuda(const struct trace *trace, const struct load *load,
                       const struct missing_library *library)
{
    if (!load->path)
        return load_seeks_cuda(trace, load) && is_meant(trace, library);
    return (library_component(library->name) && !library_is_of_driver(library->name)) ||
           is_cuda_or_framework(library->needed_by);
}

/* It fails in CUDA or a framework, or for want of CUDA. */
static bool costs_the_gpu(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    list_each (damaged, &diagnosis->damaged_files)
        if (is_cuda_or_framework(damaged->path))
            return true;
    list_each (library, &diagnosis->missing_libraries)
        if (lacks_cuda(trace, load, library))
            return true;
    list_each (provider, &diagnosis->providers)
        if (library_component(provider->name))
            return true;
    list_each (symbol, &diagnosis->missing_symbols)
        if (is_cuda_or_framework(symbol->needed_by))
            return true;
    return load->path && is_cuda_or_framework(load->name);
}

/* A process started, or a library was opened, after this load. */
static bool run_went_on(const struct trace *trace, const struct load *load)
{
    list_each (process, &trace->processes)
        if (process->started_ns > load->time_ns)
            return true;
    list_each (later, &trace->loads)
        if (later->time_ns > load->time_ns && later->kind == LOAD_DLOPEN && !later->failed &&
            !is_libcs_own(later))
            return true;
    return false;
}

/* Any program may probe for a name. That counts where a copy was installed for it, or where native
 * code asked for the error and then exited: one that has handled the error does not crash of it. */
static bool gave_up_on_name(const struct trace *trace, const struct process *process,
                            const struct load *load)
{
    const struct missing_library *library = list_first(&load->diagnosis->missing_libraries);
    if (library && is_installed_for_run(trace, library))
        return true;
    if (runs_python(trace, process))
        return false;
    return library_component(load->name) ||
           (load->error && !ending_of(trace)->signal && !run_went_on(trace, load));
}

/* With no telling error to go by: the run failed soon after, and that process loaded nothing more.
 */
static bool is_followed_by_death(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    if (!process || !ending_of(trace)->failed || load->kind == LOAD_PRELOADED ||
        !is_last_request(process, load))
        return false;
    if (is_cut_short(load))
        return true;
    if (trace->run.duration_ns - load->time_ns > LONGEST_DEATH_NS ||
        ending_of(trace)->mystery < (ending_of(trace)->root ? MYSTERY_VAGUE : MYSTERY_TELLING))
        return false;
    /* Python turns a failed load into an exception. It is CUDA's libraries that abort. */
    if (ending_of(trace)->signal && load->error && runs_python(trace, process) &&
        !library_component(load->name) && !costs_the_gpu(trace, load))
        return false;
    if (load_is_of_package(load))
        return load_is_first_of_package(process, load);
    return load->path || component_is_essential(library_component(load->name)) ||
           gave_up_on_name(trace, process, load);
}

/* Doctor records only the failures that break a package. But FFmpeg, MPI and the like often come
 * with a module that the job loads, or with the compute node. */
static enum impact impact_of_rehearsal(const struct load_diagnosis *diagnosis)
{
    const struct missing_library *library = list_first(&diagnosis->missing_libraries);
    return library && library_provider_of(library->name) ? IMPACT_DEGRADED : IMPACT_FATAL;
}

enum impact load_impact(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    if (diagnosis->stage != STAGE_DLOPEN)
        return ending_error_with(trace, path_name(load->name)) || ending_of(trace)->mystery
                   ? IMPACT_FATAL
                   : IMPACT_DEGRADED;
    const struct process *process = trace_process(trace, load->process);
    if (process && process->rehearsed)
        return impact_of_rehearsal(diagnosis);
    if (error_of_load(trace, load))
        return IMPACT_FATAL;
    bool has_no_cause = !diagnosis->message && !load->error;
    if (load->recovered || has_no_cause ||
        (library_is_tried_only(load->name) && !is_cut_short(load)))
        return IMPACT_NONE;
    if (is_followed_by_death(trace, load))
        return IMPACT_FATAL;
    return costs_the_gpu(trace, load) && !needs_optional_library(load) ? IMPACT_DEGRADED
                                                                       : IMPACT_UNCLEAR;
}

const char *load_symptom(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    if (diagnosis->stage == STAGE_DLOPEN || load->error || trace->run.exit_signal.known)
        return ending_of(trace)->root ? NULL : load->error;
    if (!diagnosis->message || diagnosis->missing_versions.count)
        return diagnosis->message;
    return text_format("%s: %s",
                       diagnosis->missing_symbols.count ? "symbol lookup error"
                                                        : "error while loading shared libraries",
                       diagnosis->message);
}
