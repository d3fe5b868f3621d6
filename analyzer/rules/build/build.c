#include "rules/build/build.h"

failed_compile_list build_failures(const struct trace *trace)
{
    return trace->build ? trace->build->failures : (failed_compile_list){0};
}

enum harm build_harm(const struct trace *trace, const struct failed_compile *failure)
{
    const struct process *process = trace_process(trace, failure->process);
    while (process && !optional_is(process->exit_code, 0))
        process = trace_parent(trace, process);
    /* Python code that catches a failed build runs without what it would have built. */
    if (failure->retried || (process && !trace_python_of(trace, process->id)))
        return HARM_NONE;
    return !process && ending_of(trace)->failed ? HARM_FATAL : HARM_REAL;
}

const struct framework *build_torch(const struct trace *trace, int process_id)
{
    const struct process *process = trace_process(trace, process_id);
    while (process && !trace_imported(trace, process->id, "torch"))
        process = trace_parent(trace, process);
    return process ? trace_imported(trace, process->id, "torch") : NULL;
}

const char *build_nvcc_label(const struct failed_compile *failure)
{
    const char *version = version_truncate(failure->nvcc_version, 2);
    return version ? text_format("nvcc %s", version) : "nvcc";
}

static bool fix_conda_folder(struct fix *fix, const char *prefix, const char *packages)
{
    const char *conda = maybe(fix->trace->build, conda) ?: maybe(fix->trace->build_tools, conda);
    if (conda && fix->trace->run.home)
        fix_run(fix, "%s create -y -p %s -c conda-forge %s", escape_for_shell(conda),
                escape_for_shell(prefix), packages);
    return conda && fix->trace->run.home;
}

const char *build_fix_new_gcc(struct fix *fix, int major)
{
    const char *prefix = path_join(fix->trace->run.home, text_format("gcc-%d", major));
    return fix_conda_folder(fix, prefix, text_format("gxx=%d", major))
               ? path_join(prefix, "bin/g++")
               : NULL;
}

void build_fix_compiler_variables(struct fix *fix, const char *cxx)
{
    fix_set_variable(fix, "CC",
                     path_join(path_parent(cxx), text_replace(path_name(cxx), "g++", "gcc")));
    fix_set_variable(fix, "CXX", cxx);
}

void build_fix_toolkit(struct fix *fix, const char *cuda, bool or_later)
{
    toolkit_list suitable = those_of(each, fix->trace->toolkits,
                                     text_equal(each->nvcc, path_join(each->root, "bin/nvcc")) &&
                                         version_part(each->version, 0) == version_part(cuda, 0) &&
                                         (!or_later || version_compare(each->version, cuda) >= 0));
    const struct toolkit *best =
        last_of(each, suitable, version_has_prefix(each->version, cuda)) ?: list_first(&suitable);
    const char *prefix = path_join(fix->trace->run.home, text_format("cuda-toolkit-%s", cuda));
    const char *version = escape_for_shell(text_format("cuda-version=%s", cuda));
    if (best) {
        fix_set_variable(fix, "CUDA_HOME", best->root);
    } else if (version_compare(cuda, FIRST_CUDA_ON_CONDA_FORGE) >= 0 &&
               fix_conda_folder(fix, prefix,
                                text_format("cuda-nvcc cuda-libraries-dev %s", version))) {
        fix_set_variable(fix, "CUDA_HOME", prefix);
        /* conda keeps the headers where only nvcc, and not the C++ compiler, would look. */
        const char *target = text_equal(fix->trace->run.machine, "aarch64") ? "sbsa" : "x86_64";
        fix_set_variable(fix, "CUDA_INC_PATH",
                         text_format("%s/targets/%s-linux/include", prefix, target));
    } else {
        fix_advise(fix,
                   "Point CUDA_HOME at a CUDA %s toolkit. Without root, load your cluster's module "
                   "for it, or make one: conda create -p %s -c nvidia/label/cuda-%s.0 cuda-toolkit",
                   cuda, escape_for_shell(prefix), cuda);
    }
}
