/* Reads a failed compile from its arguments, and from the programs that it started. */
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/build/build.h"
#include "facts/inventory.h"
#include "knowledge/build_tools.h"
#include "os/disk.h"
#include "os/subprocess.h"

enum {
    ANSWER_TIMEOUT_MS = 3000,
    FAILURES_EXAMINED = 16, /* a configure script fails hundreds on purpose */
};

static const char *ask(const char *program, const char *option)
{
    int status;
    const char *answer =
        subprocess_output((const char *[]){program, option, NULL}, ANSWER_TIMEOUT_MS, &status);
    return answer && status == 0 ? answer : NULL;
}

struct host_compiler *host_compiler_at(struct map *asked, const char *path)
{
    struct host_compiler *compiler = map_get(asked, path);
    if (compiler)
        return compiler;
    compiler = NEW(struct host_compiler);
    long major = version_part(ask(path, "-dumpversion"), 0);
    *compiler =
        (struct host_compiler){path, text_contains(path_name(path), "clang") ? "clang" : "gcc",
                               major > 0 ? (int)major : 0};
    map_put(asked, path, compiler);
    return compiler;
}

static bool is_nvcc(const struct process *process)
{
    return text_equal(path_name(process->executable), "nvcc");
}

static const char *source_of(const struct process *process)
{
    if (!is_nvcc(process) && !program_is_host_compiler(process->executable))
        return NULL;
    list_each (argument, &process->arguments)
        if (path_is_source(argument))
            return argument;
    return NULL;
}

/* The nvcc that it is or works for; else the outermost host compiler; else NULL. */
static const struct process *compile_of(const struct trace *trace, const struct process *process)
{
    const struct process *compile = NULL;
    for (; process && !program_is_builder(process->executable);
         process = trace_parent(trace, process))
        if (program_is_host_compiler(process->executable))
            compile = process;
    return process && is_nvcc(process) ? process : compile;
}

static void add_architectures(string_list *architectures, const char *argument)
{
    if (!text_matches_any(argument, "-arch=* -code=* --gpu-* *arch=compute_* sm_* compute_*") ||
        strchr(argument, '/'))
        return;
    string_list words = text_words(argument, "=,[]\"\\ ");
    list_each (word, &words)
        if (text_matches_any(word, "sm_[0-9]* compute_[0-9]*") && !strchr(word, '.'))
            strings_push_unique(architectures, text_after(word, "_"));
}

static void read_includes(struct failed_compile *failure, const struct process *process)
{
    bool has_python_header = false;
    list_each (argument, &process->arguments) {
        const char *folder = strchr(argument, '/');
        failure->includes_torch |= text_ends_with(folder, "/torch/include");
        if (!text_matches(folder, "*/include/python[23]*") ||
            !text_starts_with(path_name(folder), "python"))
            continue;
        has_python_header |= disk_exists(path_join(folder, "Python.h"));
        failure->python_headers = folder;
    }
    if (has_python_header || path_is_of_isolated_build(failure->python_headers))
        failure->python_headers = NULL;
}

/* From the #error lines of crt/host_config.h, which read alike from CUDA 9 to 13. */
static int newest_host(struct trace *trace, const struct failed_compile *failure)
{
    string_list headers =
        inventory_expand(trace, path_parent(path_parent(failure->nvcc)),
                         "targets/*/include/crt/host_config.h include/crt/host_config.h");
    /* Debian keeps nvcc in /usr/lib/nvidia-cuda-toolkit. */
    const char *text =
        disk_read(text_or(list_first(&headers), text_starts_with(failure->nvcc, "/usr/lib/")
                                                    ? "/usr/include/crt/host_config.h"
                                                    : ""),
                  NULL);
    long major = text_equal(failure->host.family, "gcc")
                     ? version_part(text_after(text, "gcc versions later than "), 0)
                     : version_part(text_after(text, "clang version must be less than "), 0) - 1;
    return major > 0 ? (int)major : 0;
}

static void read_children(const struct trace *trace, struct failed_compile *failure,
                          const struct process *compile, struct map *asked)
{
    list_each (process, &trace->processes) {
        if (process->id < compile->id || compile_of(trace, process) != compile)
            continue;
        if (program_is_host_compiler(process->executable))
            failure->host = *host_compiler_at(asked, process->executable);
        if (failure->nvcc && process != compile)
            failure->stage = path_name(process->executable);
        failure->host_check_waived |=
            strings_contain(&process->arguments, "-D__NV_NO_HOST_COMPILER_CHECK=1");
    }
}

static void read_nvcc(struct trace *trace, struct failed_compile *failure,
                      const struct process *compile)
{
    failure->nvcc_version = nvcc_version(trace, failure->nvcc);
    failure->newest_host = failure->host.path ? newest_host(trace, failure) : 0;
    list_each (argument, &compile->arguments)
        add_architectures(&failure->architectures, argument);
    if (failure->architectures.count)
        add_architectures(
            &failure->known_architectures,
            text_replace(text_or(ask(failure->nvcc, "--list-gpu-arch"), ""), "\n", ","));
}

static struct failed_compile *examine(struct trace *trace, const struct process *compile,
                                      struct map *asked)
{
    struct failed_compile *failure = NEW(struct failed_compile);
    failure->process = compile->id;
    failure->source = source_of(compile);
    failure->nvcc = is_nvcc(compile) ? compile->executable : NULL;
    read_includes(failure, compile);
    read_children(trace, failure, compile, asked);
    if (failure->nvcc)
        read_nvcc(trace, failure, compile);
    return failure;
}

/* Nobody is seen to wait for the command of a system(), so there the run's end must do. */
static bool has_failed(const struct trace *trace, const struct process *process)
{
    if (process->exit_code.known)
        return process->exit_code.value != 0;
    return !process->exit_signal.known && is_nvcc(process) && trace->run.exit_code.known &&
           trace->run.exit_code.value != 0;
}

failed_compile_list compiles_find_failed(struct trace *trace, struct map *asked)
{
    failed_compile_list failures = {0};
    struct map succeeded = {0};
    size_t examined[2] = {0};
    for (size_t left = trace->processes.count; left > 0; left--) {
        const struct process *process = trace->processes.items[left - 1];
        const char *source = source_of(process);
        if (!source || compile_of(trace, process) != process)
            continue;
        if (optional_is(process->exit_code, 0)) {
            map_add(&succeeded, path_name(source));
        } else if (has_failed(trace, process) && examined[is_nvcc(process)]++ < FAILURES_EXAMINED) {
            struct failed_compile *failure = examine(trace, process, asked);
            failure->retried = map_has(&succeeded, path_name(source));
            list_push(&failures, failure);
        }
    }
    return failures;
}
