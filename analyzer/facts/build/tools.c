/* Follows torch.utils.cpp_extension._find_cuda_home, which is the same from torch 1.10 on. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/build/build.h"
#include "facts/cuda/toolkits.h"
#include "facts/python/extensions.h"
#include "os/disk.h"
#include "trace/torch.h"

#define DEFAULT_CUDA_HOME "/usr/local/cuda"

static void choose_cuda_home(const struct trace *trace, int process, struct build_tools *tools)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    array_each (variable, variables) {
        tools->cuda_home = trace_variable(trace, process, *variable);
        tools->chosen_by = *variable;
        if (!text_is_empty(tools->cuda_home))
            return;
    }
    const char *on_path = disk_find_program("nvcc", trace_variable(trace, process, "PATH"));
    if (on_path) {
        tools->cuda_home = path_parent(path_parent(on_path));
        tools->chosen_by = "PATH";
    } else {
        tools->cuda_home = tools->chosen_by =
            disk_exists(DEFAULT_CUDA_HOME) ? DEFAULT_CUDA_HOME : NULL;
    }
}

const char *nvcc_version(struct trace *trace, const char *nvcc)
{
    const char *real = text_or(disk_real_path(nvcc), nvcc);
    return toolkit_version(trace, path_parent(path_parent(real)), NULL);
}

static const char *first_cuda_source(const struct process *process)
{
    list_each (argument, &process->arguments)
        if (text_ends_with(argument, ".cu"))
            return argument;
    return NULL;
}

static void find_nvcc_run(struct trace *trace, struct build_tools *tools)
{
    list_each (process, &trace->processes) {
        const char *script = process->arguments.count > 1 ? process->arguments.items[1] : NULL;
        bool is_nvcc = text_equal(path_name(process->executable), "nvcc");
        if (!is_nvcc && !text_ends_with(script, "/nvcc"))
            continue;
        tools->nvcc_run = is_nvcc ? process->executable : script;
        tools->compiled = first_cuda_source(process);
        /* A wrapper script may go on to start the real one. */
        if (tools->compiled && is_nvcc)
            break;
    }
    if (tools->nvcc_run)
        tools->nvcc_run_version = nvcc_version(trace, tools->nvcc_run);
}

const char *build_find_conda(const struct trace *trace, int process)
{
    list_each (environment, &trace->environments)
        if (environment->conda)
            return environment->conda;
    static const char *const names[] = {"micromamba", "mamba", "conda"};
    array_each (name, names) {
        const char *program = disk_find_program(*name, trace_variable(trace, process, "PATH"));
        if (program)
            return program;
    }
    return NULL;
}

void build_tools_gather(struct trace *trace)
{
    list_each (python, &trace->pythons) {
        const struct framework *torch = trace_imported(trace, python->process, "torch");
        if (!torch || !torch->built_for_cuda)
            continue;
        struct build_tools *tools = trace->build_tools = NEW(struct build_tools);
        tools->torch = torch->directory;
        choose_cuda_home(trace, python->process, tools);
        const char *nvcc = tools->cuda_home ? path_join(tools->cuda_home, "bin/nvcc") : NULL;
        if (nvcc && disk_is_file(nvcc)) {
            tools->nvcc = nvcc;
            tools->nvcc_version = nvcc_version(trace, nvcc);
        }
        find_nvcc_run(trace, tools);
        tools->conda = build_find_conda(trace, python->process);
        return;
    }
}
