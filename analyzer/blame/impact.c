#include "blame/impact.h"

#include "base/clock.h"
#include "knowledge/providers.h"

/* A program that dies of a failed load does so at once, give or take a traceback and a shutdown. */
#define LONGEST_DEATH_NS (30 * NANOSECONDS_PER_SECOND)

/* libc loads its unwinder and its message converters while a program dies. */
static bool is_programs_request(const struct load *load)
{
    return load->kind == LOAD_DLOPEN && load->requested_by &&
           !text_matches_any(path_name(load->requested_by), "libc.so.* libc-2.* libpthread*");
}

/* The program asked for nothing more, but for other names or builds of it, or the driver. */
static bool is_last_request(const struct process *process, const struct load *load)
{
    const char *package = source_import_name(load->path);
    for (size_t index = process->loads.count; index-- > 0;) {
        const struct load *later = process->loads.items[index];
        bool is_retry =
            later->failed && ((package && text_equal(source_import_name(later->path), package)) ||
                              library_is_of_driver(later->name) ||
                              text_equal(library_stem(later->name), library_stem(load->name)));
        if (later == load || (is_programs_request(later) && !is_retry))
            return later == load;
    }
    return false;
}

static bool is_cut_short(const struct load *load)
{
    return maybe(list_first(&load->diagnosis->damaged_files), damage) == DAMAGE_TRUNCATED &&
           !load->error;
}

bool load_seeks_cuda(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    return process && component_is_essential(library_component(load->name)) &&
           !library_component(load->requested_by) &&
           !any_of(other, process->loads,
                   !other->failed &&
                       text_equal(library_family(other->name), library_family(load->name)));
}

static bool is_installed_for_run(const struct trace *trace, const struct missing_library *library)
{
    return library && any_of(path, library->copies, trace_file_is_in_use(trace, path));
}

static bool is_cuda(const char *name)
{
    return library_component(name) && !library_is_of_driver(name);
}

static bool is_cuda_or_framework(const char *name)
{
    return library_framework(name) || is_cuda(name);
}

/* A bare dlopen of a CUDA library may be only a survey of what is there. It is taken as meant
 * when there is a GPU to lose, or when a copy was installed for the program. */
static bool lacks_cuda(const struct trace *trace, const struct load *load,
                       const struct missing_library *library)
{
    if (load->path)
        return is_cuda(library->name) || is_cuda_or_framework(library->needed_by);
    return load_seeks_cuda(trace, load) &&
           ((library->copies.count && !trace->pythons.count) ||
            is_installed_for_run(trace, library) || ending_of(trace)->has_gpu);
}

/* It fails in CUDA or a framework, or for want of CUDA. */
static bool costs_the_gpu(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    return any_of(damaged, diagnosis->damaged_files, is_cuda_or_framework(damaged->path)) ||
           any_of(library, diagnosis->missing_libraries, lacks_cuda(trace, load, library)) ||
           any_of(provider, diagnosis->providers, library_component(provider->name)) ||
           any_of(symbol, diagnosis->missing_symbols, is_cuda_or_framework(symbol->needed_by)) ||
           (load->path && is_cuda_or_framework(load->name));
}

static bool run_went_on(const struct trace *trace, int64_t after_ns)
{
    return any_of(process, trace->processes, process->started_ns > after_ns) ||
           any_of(load, trace->loads,
                  load->time_ns > after_ns && !load->failed && is_programs_request(load));
}

/* With no telling error to go by: the run failed soon after, and its process loaded no more. */
static bool is_followed_by_death(const struct trace *trace, const struct load *load)
{
    const struct ending *ending = ending_of(trace);
    const struct process *process = trace_process(trace, load->process);
    if (!process || !ending->failed || load->kind == LOAD_PRELOADED ||
        !is_last_request(process, load))
        return false;
    if (is_cut_short(load))
        return true;
    if (trace->run.duration_ns - load->time_ns > LONGEST_DEATH_NS ||
        ending->mystery < (ending->root ? MYSTERY_VAGUE : MYSTERY_TELLING))
        return false;
    const char *component = library_component(load->name);
    bool runs_python = text_starts_with(path_name(process->executable), "python") ||
                       any_of(python, trace->pythons, python->process == process->id);
    /* Python turns a failed load into an exception. It is CUDA's libraries that abort. */
    if (ending->signal && load->error && runs_python && !component && !costs_the_gpu(trace, load))
        return false;
    if (source_import_name(load->path))
        return load_is_first_of_package(process, load);
    /* Any program may probe for a name. That counts where a copy was installed for it, or where
     * native code asked for the error and then exited: one that has handled it does not crash. */
    if (load->path || component_is_essential(component) ||
        is_installed_for_run(trace, list_first(&load->diagnosis->missing_libraries)))
        return true;
    return !runs_python &&
           (component || (load->error && !ending->signal && !run_went_on(trace, load->time_ns)));
}

enum impact load_impact(const struct trace *trace, const struct load *load)
{
    const missing_library_list *missing = &load->diagnosis->missing_libraries;
    if (load->diagnosis->stage != STAGE_DLOPEN)
        return ending_error_with(trace, path_name(load->name)) || ending_of(trace)->mystery
                   ? IMPACT_FATAL
                   : IMPACT_DEGRADED;
    /* Doctor records only the failures that break a package. But FFmpeg, MPI and the like often
     * come with a module that the job loads, or with the compute node. */
    if (maybe(trace_process(trace, load->process), rehearsed))
        return library_provider_of(maybe(list_first(missing), name)) ? IMPACT_DEGRADED
                                                                     : IMPACT_FATAL;
    if (error_of_load(trace, load))
        return IMPACT_FATAL;
    bool has_no_cause = !load->diagnosis->message && !load->error;
    if (load->recovered || has_no_cause ||
        (library_is_tried_only(load->name) && !is_cut_short(load)))
        return IMPACT_NONE;
    if (is_followed_by_death(trace, load))
        return IMPACT_FATAL;
    bool is_optional = any_of(library, *missing, library_is_tried_only(library->name));
    return costs_the_gpu(trace, load) && !is_optional ? IMPACT_DEGRADED : IMPACT_UNCLEAR;
}

const char *load_symptom(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    if (diagnosis->stage == STAGE_DLOPEN || load->error || trace->run.exit_signal.known)
        return ending_of(trace)->root ? NULL : load->error;
    if (!diagnosis->message || diagnosis->missing_versions.count)
        return diagnosis->message;
    return text_format(diagnosis->missing_symbols.count
                           ? "symbol lookup error: %s"
                           : "error while loading shared libraries: %s",
                       diagnosis->message);
}
