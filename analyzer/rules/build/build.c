#include "rules/build/build.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/build_tools.h"
#include "trace/torch.h"

failed_compile_list build_failures(const struct trace *trace)
{
    return trace->build ? trace->build->failures : (failed_compile_list){0};
}

enum harm build_harm(const struct trace *trace, const struct failed_compile *failure)
{
    if (failure->retried)
        return HARM_NONE;
    const struct process *process = trace_process(trace, failure->process);
    while (process && !optional_is(process->exit_code, 0))
        process = trace_parent(trace, process);
    if (!process && ending_of(trace)->failed)
        return HARM_FATAL;
    /* Python code that catches a failed build runs without what it would have built. */
    return process && !trace_python_of(trace, process->id) ? HARM_NONE : HARM_REAL;
}

const char *build_nvcc_label(const struct failed_compile *failure)
{
    const char *version = version_truncate(failure->nvcc_version, 2);
    return version ? text_format("nvcc %s", version) : "nvcc";
}

const char *build_fix_conda_folder(const struct trace *trace, struct fix *fix, const char *name,
                                   const char *packages)
{
    const char *conda = text_or(trace->build ? trace->build->conda : NULL,
                                trace->build_tools ? trace->build_tools->conda : NULL);
    if (!conda || !trace->run.home)
        return NULL;
    const char *prefix = path_join(trace->run.home, name);
    fix_run(fix, "%s create -y -p %s -c conda-forge %s", escape_for_shell(conda),
            escape_for_shell(prefix), packages);
    return prefix;
}

static const struct toolkit *suitable_toolkit(const struct trace *trace, const char *cuda,
                                              bool or_later)
{
    const struct toolkit *best = NULL;
    list_each (toolkit, &trace->toolkits)
        if (toolkit->nvcc && text_equal(toolkit->nvcc, path_join(toolkit->root, "bin/nvcc")) &&
            version_part(toolkit->version, 0) == version_part(cuda, 0) &&
            (!or_later || version_compare(toolkit->version, cuda) >= 0) &&
            (!best || version_has_prefix(toolkit->version, cuda)))
            best = toolkit;
    return best;
}

void build_fix_toolkit(const struct trace *trace, struct fix *fix, const char *cuda, bool or_later)
{
    const struct toolkit *toolkit = suitable_toolkit(trace, cuda, or_later);
    if (toolkit) {
        fix_set_variable(fix, "CUDA_HOME", toolkit->root);
        return;
    }
    const char *name = text_format("cuda-toolkit-%s", cuda), *prefix = NULL;
    if (version_compare(cuda, FIRST_CUDA_ON_CONDA_FORGE) >= 0)
        prefix = build_fix_conda_folder(
            trace, fix, name,
            text_format("cuda-nvcc cuda-libraries-dev %s",
                        escape_for_shell(text_format("cuda-version=%s", cuda))));
    if (!prefix) {
        fix_advise(fix,
                   "Point CUDA_HOME at a CUDA %s toolkit. Without root, load your cluster's module "
                   "for it, or make one: conda create -p %s -c nvidia/label/cuda-%s.0 cuda-toolkit",
                   cuda, escape_for_shell(path_join(trace->run.home, name)), cuda);
        return;
    }
    fix_set_variable(fix, "CUDA_HOME", prefix);
    /* conda keeps the headers where only nvcc, and not the C++ compiler, would look. */
    const char *target = text_equal(trace->run.machine, "aarch64") ? "sbsa" : "x86_64";
    fix_set_variable(fix, "CUDA_INC_PATH",
                     text_format("%s/targets/%s-linux/include", prefix, target));
}

void build_fix_compiler_variables(struct fix *fix, const char *cxx)
{
    fix_set_variable(fix, "CC",
                     path_join(path_parent(cxx), text_replace(path_name(cxx), "g++", "gcc")));
    fix_set_variable(fix, "CXX", cxx);
}

const struct framework *build_torch(const struct trace *trace, int process_id)
{
    const struct framework *torch = NULL;
    for (const struct process *process = trace_process(trace, process_id); process && !torch;
         process = trace_parent(trace, process))
        torch = trace_imported(trace, process->id, "torch");
    return torch;
}

const char *build_failure_sentence(const struct trace *trace)
{
    failed_compile_list failures = build_failures(trace);
    list_each (failure, &failures)
        if (failure->host.path && build_harm(trace, failure) == HARM_FATAL)
            return text_format("The build failed: %s stopped at an error in building %s.",
                               failure->nvcc ? build_nvcc_label(failure) : failure->host.family,
                               path_name(failure->source));
    return NULL;
}
