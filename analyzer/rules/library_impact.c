#include "rules/library_impact.h"

#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "rules/outcome.h"
#include "trace/components.h"

/* A program that dies of a failed load does so at once, give or take a traceback and a shutdown. */
#define LONGEST_DEATH_NS (30 * NANOSECONDS_PER_SECOND)

/* Plug-ins and tools that frameworks, NCCL, MPI and OpenMP look for and do without. */
static const char optional_libraries[] =
    "libnvinfer* libnvonnxparser* libnccl-* libibverbs* libmlx5* librdmacm* libgdrapi* libnuma* "
    "libhwloc* libarcher* libmemkind* libtbbmalloc* libtbbbind* libtcm* libittnotify* "
    "libomptarget* "
    "libuct_* libucm_* libucs_* libucx_* libucc_* mca_* libnss_* libcufile_rdma* libnvperf* "
    "libamdhip* librocm* libhsa* libze_loader* libOpenCL* libtpu* libcudnn_engines_*";

/* Parts of packages that are imported on trial. */
static const char optional_paths[] = "*_providers_tensorrt.so */cupy_backends/cuda/libs/*";

static const char essential_families[] = "cudart cublas cudnn cufft curand cusolver cusparse nvrtc";

/* An exception with none of these does not say that a package failed to load its native part. */
static const char words_of_loading[] = "ImportError* *operator*exist* *[Ee]xtension* *C++* "
                                       "*[!a-z]load[!_]* *_OpNamespace* *[.']_C* *librar*";

static bool library_is_essential(const char *name)
{
    return text_matches_any(component_family(library_component(name)), essential_families);
}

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

/* The names of what was asked for, and of what was missing or wanting in it. */
static string_list names_involved(const struct load *load)
{
    string_list names = {0};
    list_push(&names, path_name(load->name));
    list_each (library, &load->diagnosis->missing_libraries)
        list_push(&names, path_name(library->name));
    list_each (damaged, &load->diagnosis->damaged_files)
        list_push(&names, path_name(damaged->path));
    list_each (provider, &load->diagnosis->providers)
        list_push(&names, provider->name);
    return names;
}

static bool is_optional(const struct load *load)
{
    const struct missing_library *first = list_first(&load->diagnosis->missing_libraries);
    return text_matches_any(path_name(load->name), optional_libraries) ||
           (first && text_matches_any(first->name, optional_libraries)) ||
           text_matches_any(load->name, optional_paths);
}

/* "libfoo.so" is not quoted by a message about libfoo.so.1, nor "_C.so" by one about "x_C.so". */
static bool quotes_name(const char *message, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = message; at && length && (at = strstr(at, name)); at++)
        if ((at == message || strchr(" \n\t/'\"(`", at[-1])) &&
            !(at[length] == '.' && at[length + 1] >= '0' && at[length + 1] <= '9'))
            return true;
    return false;
}

static bool is_quoted(const struct python_exception *exception, const struct load *load)
{
    if (load->error && text_contains(exception->message, load->error))
        return true;
    const struct missing_symbol *symbol = list_first(&load->diagnosis->missing_symbols);
    if (symbol && text_contains(exception->message, text_format("symbol: %s", symbol->name)))
        return true;
    string_list names = names_involved(load);
    list_each (name, &names)
        if (!load->recovered && text_starts_with(name, "lib") &&
            quotes_name(exception->message, name))
            return true;
    return false;
}

/* The package that a file in site-packages is imported with. */
static const char *import_name_of(const char *path)
{
    const char *below = text_after(path, "-packages/");
    return below ? text_slice(below, strcspn(below, "/.")) : NULL;
}

/* A package's first library is the one it cannot do without. Later ones add codecs and the like. */
static bool is_first_of_package(const struct process *process, const struct load *load)
{
    const char *package = import_name_of(load->path);
    list_each (earlier, &process->loads)
        if (text_equal(import_name_of(earlier->path), package))
            return earlier == load;
    return false;
}

static bool names_its_package(const struct process *process, const char *text,
                              const struct load *load)
{
    const char *package = import_name_of(load->path), *name = path_name(load->path);
    if (!package)
        return false;
    return text_contains(text, text_format("'%s'", text_slice(name, strcspn(name, ".")))) ||
           (process && strcasestr(text, package) && is_first_of_package(process, load));
}

/* A framework often words a failed load its own way: "the cuSPARSE library was not found". */
static bool is_alluded_to(const struct process *process, const struct python_exception *exception,
                          const struct load *load)
{
    const char *text = text_format("%s: %s", exception->type, text_or(exception->message, ""));
    const char *first_sentence = text_or(text_before(text, ". "), text);
    const struct load_diagnosis *diagnosis = load->diagnosis;
    bool speaks_of_loading = text_matches_any(first_sentence, words_of_loading);
    if (speaks_of_loading && names_its_package(process, text, load))
        return true;
    if (!speaks_of_loading && !strcasestr(text, "not found") && !diagnosis->providers.count &&
        !strcasestr(text, "NOT_INITIALIZED"))
        return false;
    string_list names = names_involved(load);
    list_each (name, &names) {
        const char *family = component_family(library_component(name));
        if (family && !library_is_of_driver(name) && strcasestr(text, family))
            return true;
    }
    return false;
}

static bool speaks_of(const struct process *process, const struct python_exception *exception,
                      const struct load *load)
{
    return is_quoted(exception, load) ||
           (!load->recovered && !is_optional(load) && is_alluded_to(process, exception, load));
}

const struct python_exception *load_exception(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    list_each (python, &trace->pythons) {
        const struct python_exception *exception = python->exception;
        if (!exception || exception->time_ns < load->time_ns)
            continue;
        /* A parent may report its worker's failure, and a forked worker its parent's. */
        const struct process *other = trace_process(trace, python->process);
        if (process && other && other != process && other->id != process->parent &&
            other->parent != process->id)
            continue;
        if (speaks_of(process, exception, load))
            return exception;
        list_each (cause, &exception->causes) {
            struct python_exception inner = {.type = cause->type, .message = cause->message};
            if (speaks_of(process, &inner, load))
                return exception;
        }
    }
    return NULL;
}

static bool runs_python(const struct trace *trace, const struct process *process)
{
    list_each (python, &trace->pythons)
        if (python->process == process->id)
            return true;
    return text_starts_with(path_name(process->executable), "python");
}

/* Nothing followed it in its process but tries at other names of the same library. */
static bool is_last_request(const struct process *process, const struct load *load)
{
    for (size_t index = process->loads.count; index-- > 0;) {
        const struct load *later = process->loads.items[index];
        if (later == load)
            return true;
        if (!later->failed || (later->kind != LOAD_NEEDED && !library_is_of_driver(later->name) &&
                               !text_equal(library_stem(later->name), library_stem(load->name))))
            break;
    }
    return false;
}

static bool is_cut_short(const struct load *load)
{
    const struct damaged_file *damaged = list_first(&load->diagnosis->damaged_files);
    return damaged && damaged->damage == DAMAGE_TRUNCATED && !load->error;
}

/* With no exception to go by: the run failed soon after, and that process loaded nothing more. A
 * probe for a name that nobody knows counts only where native code asked for the error. */
static bool is_followed_by_death(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    if (!process || !outcome_failed(trace) || load->kind == LOAD_PRELOADED ||
        !is_last_request(process, load))
        return false;
    if (is_cut_short(load))
        return true;
    if (trace->run.duration_ns - load->time_ns > LONGEST_DEATH_NS || outcome_exception(trace) ||
        optional_is(trace->run.exit_signal, SIGKILL))
        return false;
    if (import_name_of(load->path))
        return is_first_of_package(process, load);
    return load->path || library_is_essential(load->name) ||
           ((load->error || library_component(load->name)) && !runs_python(trace, process));
}

bool load_seeks_cuda(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *family = component_family(library_component(load->name));
    if (!process || !library_is_essential(load->name) || library_component(load->requested_by))
        return false;
    list_each (other, &process->loads)
        if (!other->failed && text_equal(component_family(library_component(other->name)), family))
            return false;
    return true;
}

/* A bare dlopen of a CUDA library may be only a survey of what is there. It is taken as meant
 * when there is a GPU to lose, or when a copy was installed for the program. */
static bool is_meant(const struct trace *trace, const struct missing_library *library)
{
    list_each (path, &library->copies) {
        const struct file *copy = trace_file(trace, path);
        const struct environment *home = copy ? trace_environment(trace, copy->environment) : NULL;
        if (!trace->pythons.count || (home && home->used))
            return true;
    }
    return outcome_has_gpu(trace);
}

static bool is_cuda_or_framework(const char *name)
{
    return library_framework(name) || (library_component(name) && !library_is_of_driver(name));
}

/* A file that was there to be loaded, and fails in or for want of CUDA or a framework. */
static bool costs_the_gpu(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    list_each (damaged, &diagnosis->damaged_files)
        if (is_cuda_or_framework(damaged->path))
            return true;
    list_each (library, &diagnosis->missing_libraries)
        if (load->path
                ? (library_component(library->name) && !library_is_of_driver(library->name)) ||
                      is_cuda_or_framework(library->needed_by)
                : load_seeks_cuda(trace, load) && is_meant(trace, library))
            return true;
    list_each (provider, &diagnosis->providers)
        if (library_component(provider->name))
            return true;
    list_each (symbol, &diagnosis->missing_symbols)
        if (is_cuda_or_framework(symbol->needed_by))
            return true;
    return load->path && is_cuda_or_framework(load->name);
}

enum impact load_impact(const struct trace *trace, const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    if (diagnosis->stage != STAGE_DLOPEN)
        return outcome_severity(trace, path_name(load->name)) == SEVERITY_ERROR ? IMPACT_FATAL
                                                                                : IMPACT_DEGRADED;
    if (load_exception(trace, load))
        return IMPACT_FATAL;
    bool has_no_cause = !diagnosis->message && !load->error;
    if (load->recovered || has_no_cause || (is_optional(load) && !is_cut_short(load)))
        return IMPACT_NONE;
    if (is_followed_by_death(trace, load))
        return IMPACT_FATAL;
    return costs_the_gpu(trace, load) ? IMPACT_DEGRADED : IMPACT_UNCLEAR;
}
