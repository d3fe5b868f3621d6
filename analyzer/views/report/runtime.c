/* The question that the first line answers: which CUDA runtime, and from where? */
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "knowledge/frameworks.h"
#include "views/report/parts.h"
#include "words/owners.h"
#include "words/packages.h"
#include "words/phrases.h"

static const struct framework *main_framework(const struct trace *trace)
{
    const struct framework *best = NULL;
    int best_score = 0;
    list_each (framework, &trace->frameworks) {
        int score = framework->imported ? 1 + (framework->built_for_cuda != NULL) * 2 : 0;
        const struct framework_kind *kind = framework_kind_named(framework->name);
        score += score && kind && kind->leads;
        if (score > best_score) {
            best = framework;
            best_score = score;
        }
    }
    return best;
}

/* A library of the framework needs `runtime` by its soname, in a process that has it. */
static bool framework_binds_to(const struct report *report, const struct framework *framework,
                               const struct library *runtime)
{
    list_each (library, &report->libraries) {
        const struct file *file = library->file;
        bool is_its_own = path_is_inside(file->path, framework->directory) ||
                          text_equal(library_framework(file->path), framework->name);
        if (!is_its_own || !strings_contain(&file->needed, runtime->file->soname))
            continue;
        list_each (load, &runtime->loads)
            if (load->process == library->load->process)
                return true;
    }
    return false;
}

static const struct library *bound_runtime(const struct report *report,
                                           const struct framework *framework)
{
    list_each (library, &report->libraries)
        if (framework && text_equal(library->file->component, "cudart") &&
            framework_binds_to(report, framework, library))
            return library;
    return NULL;
}

const struct library *report_find_runtime(const struct report *report)
{
    const struct library *bound = bound_runtime(report, main_framework(report->trace));
    const struct library *first = list_first(&report->cuda);
    return bound || !first || !text_equal(first->file->component, "cudart") ? bound : first;
}

static const char *source_of(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    const char *environment = file->environment ? words_environment(trace, file->environment)
                              : package         ? package->root
                                                : NULL;
    if (file->origin == ORIGIN_CONDA && environment)
        return text_starts_with(environment, "/") ? text_format("conda env %s", environment)
                                                  : environment;
    if (file->origin == ORIGIN_PIP && package && environment)
        return text_format("the %s wheel in %s", package->name, environment);
    if (file->toolkit)
        return text_format("the toolkit in %s", file->toolkit);
    if (file->origin == ORIGIN_SYSTEM)
        return text_format("the system's %s", path_parent(file->path));
    return path_parent(file->path);
}

static const char *runtime_named(const char *version)
{
    return version ? text_format("CUDA runtime %s", version) : "a CUDA runtime of unknown version";
}

/* The program that loaded the runtime, which need not be the command: that may be mpirun. */
static const char *program_name(const struct report *report)
{
    const struct library *runtime = report->runtime;
    const struct process *process =
        runtime ? trace_process(report->trace, runtime->load->process) : NULL;
    const string_list *words =
        process && process->arguments.count ? &process->arguments : &report->trace->run.command;
    const char *name = path_name(list_first(words));
    return text_is_empty(name) ? "The program" : name;
}

static const char *framework_with_build(const struct framework *framework)
{
    const char *name =
        text_trim(text_format("%s %s", framework->name, text_or(framework->version, "")));
    const char *build = framework_build_words(framework);
    return build ? text_format("%s (%s)", name, build) : name;
}

/* TensorFlow holds a static runtime in one small op, and still cannot work without a shared one. */
static const char *runtime_that_failed(const struct trace *trace)
{
    list_each (load, &trace->loads)
        if (load->failed && !load->recovered && text_equal(library_component(load->name), "cudart"))
            return path_name(load->name);
    return NULL;
}

static const char *with_static_runtime(const struct framework *framework, const char *subject,
                                       const file_list *holders)
{
    const struct file *holder = holders->items[0];
    bool is_anothers = framework && !framework->built_for_cuda;
    for (size_t index = 0; framework && index < holders->count; index++) {
        if (path_is_inside(holders->items[index]->path, framework->directory)) {
            holder = holders->items[index];
            is_anothers = false;
            break;
        }
    }
    return text_format("%s %s %s, linked statically into %s.", subject,
                       is_anothers ? "ran in a program that has" : "has",
                       runtime_named(holder->static_cudart_version), path_name(holder->path));
}

static const char *without_shared_runtime(const struct report *report,
                                          const struct framework *framework, const char *subject)
{
    const char *failed = runtime_that_failed(report->trace);
    if (failed)
        return text_format("%s loaded no shared CUDA runtime, though it looked for %s.", subject,
                           failed);
    file_list holders = libraries_with_static_runtime(report->trace, &report->libraries);
    if (holders.count)
        return with_static_runtime(framework, subject, &holders);
    const char *loaded = report->trace->gaps.count ? "was not seen to load" : "loaded no";
    const char *article = report->trace->gaps.count ? " a" : "";
    if (!report->cuda.count)
        return text_format("%s %s%s CUDA library.", subject, loaded, article);
    string_list names = {0};
    list_each (library, &report->cuda)
        strings_push_unique(&names, component_kind(library->file->component) == COMPONENT_DRIVER
                                        ? "the driver"
                                        : component_title(library->file->component));
    return text_format("%s %s%s shared CUDA runtime, only %s.", subject, loaded, article,
                       phrase_list(&names, 3));
}

static const char *other_runtimes(const struct report *report, const struct library *runtime)
{
    size_t count = 0;
    list_each (library, &report->cuda)
        count += text_equal(library->file->component, "cudart") && library->file != runtime->file &&
                 !library_is_private_copy(library->file->path);
    return count ? text_format(", and %s", phrase_count(count, "other copy")) : "";
}

const char *report_runtime_sentence(const struct report *report)
{
    const struct trace *trace = report->trace;
    const struct framework *framework = main_framework(trace);
    const char *subject = framework ? framework_with_build(framework) : program_name(report);
    const struct library *runtime = report->runtime;
    if (!runtime)
        return without_shared_runtime(report, framework, subject);

    const char *copy = text_format("%s from %s", runtime_named(runtime->file->version),
                                   source_of(trace, runtime->file));
    /* A framework that links no cudart may open one itself, but a CPU build does not. */
    bool is_anothers = framework && !bound_runtime(report, framework) &&
                       (!framework->built_for_cuda || text_equal(framework->name, "torch"));
    if (is_anothers)
        return text_format("%s ran in a program that loaded %s%s.", subject, copy,
                           other_runtimes(report, runtime));
    return text_format("%s loaded %s%s.", subject, copy, other_runtimes(report, runtime));
}
