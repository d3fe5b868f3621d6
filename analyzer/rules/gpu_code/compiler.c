/* A compiler that the program runs does not go with the GPU or the driver. */
#include "rules/gpu_code/context.h"

#define COMPILER_MESSAGES \
    "*ptxas* *PTXAS* *nvrtc* *NVRTC* *nvJitLink* *gpu-architecture* *gpu-name*"

static const char *why_target_unknown(const char *version, struct gpu_image target)
{
    const char *first = target_first_cuda(target), *dropped = target_dropped_in(target.sm);
    if (first && version_compare(version, first) < 0)
        return text_format("which came with CUDA %s", first);
    return dropped && version_compare(version, dropped) >= 0
               ? text_format("which CUDA %s dropped", dropped)
               : NULL;
}

static bool is_ahead_of_driver(const struct trace *trace, const char *version)
{
    const char *limit = maybe(driver_in_use(trace), cuda_version);
    return limit && version_part(version, 0) > version_part(limit, 0);
}

static bool is_for_triton(const struct trace *trace, const struct gpu_compiler *compiler)
{
    return any_of(python, trace->pythons,
                  any_of(module, python->modules, text_equal(module->name, "triton"))) ||
           text_contains(compiler->path, "/triton/") ||
           trace_variable(trace, compiler->process, "TRITON_PTXAS_PATH");
}

static void fix_compiler(const struct trace *trace, struct fix *fix,
                         const struct gpu_compiler *compiler, struct gpu_image target)
{
    const char *limit = maybe(driver_in_use(trace), cuda_version);
    const struct toolkit *toolkit =
        first_of(each, trace->toolkits,
                 each->nvcc && each->version && !why_target_unknown(each->version, target) &&
                     !is_ahead_of_driver(trace, each->version));
    bool for_triton = compiler->kind == COMPILER_PTXAS && is_for_triton(trace, compiler);
    if (for_triton && toolkit)
        fix_set_variable(fix, "TRITON_PTXAS_PATH", path_join(path_parent(toolkit->nvcc), "ptxas"));
    else
        fix_advise(fix, "%s the %s of a CUDA that knows %s%s.",
                   for_triton ? "Set TRITON_PTXAS_PATH to" : "Use",
                   text_or(enum_name(&compiler_kind_names, compiler->kind), "compiler"),
                   text_or(compiler->target, "this GPU"),
                   limit ? text_format(", and is no newer than %ld.x", version_part(limit, 0))
                         : "");
}

/* Programs that try the newest target first then compile for one that the compiler knows. */
static bool fell_back(const struct trace *trace, const struct gpu_compiler *failed)
{
    return any_of(later, trace->gpu_compilers,
                  later->time_ns > failed->time_ns && optional_is(later->result, 0)) &&
           !ending_error_matching(trace, COMPILER_MESSAGES);
}

static bool output_ran(const struct trace *trace, const struct gpu_compiler *compiler)
{
    gpu_module_list made = those_of(module, ending_of(trace)->gpu_modules,
                                    text_equal(module->compiler, compiler->path));
    return made.count && !any_of(module, made, module->outcome == OUTCOME_FAILED);
}

RULE(rule_compiler_unsuited, compiler, trace->gpu_compilers)
{
    struct gpu_image target = {0};
    bool has_target =
        compiler->version && compiler->target && gpu_image_parse(compiler->target, &target);
    const char *reason = has_target ? why_target_unknown(compiler->version, target) : NULL, *fault;
    if (reason && !optional_is(compiler->result, 0) && !fell_back(trace, compiler))
        fault = text_format("cannot compile for %s, %s", compiler->target, reason);
    else if (is_ahead_of_driver(trace, compiler->version) && !output_ran(trace, compiler))
        fault = text_format("makes code that %s (CUDA %s) is too old to load",
                            driver_label(trace->driver), trace->driver->cuda_version);
    else
        return;
    finding_add(finding, FINDING_COMPILER_UNSUITED, HARM_GRAVE, "%s %s.", compiler_label(compiler),
                fault);
    finding_because(finding, "It is %s, run by %s.", compiler->path,
                    words_user(trace, compiler->caller));
    finding->fault.signs = COMPILER_MESSAGES " " INVALID_IMAGE_MESSAGES;
    finding_concerns(finding, SUBJECT_TOPIC,
                     text_format(TOPIC_KERNEL_FAILED ": %s", compiler->path));
    fix_compiler(trace, &finding->fix, compiler, target);
}
