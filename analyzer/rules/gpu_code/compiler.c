/* A compiler that the program runs does not go with the GPU or the driver. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "rules/gpu_code/context.h"
#include "words/owners.h"

#define COMPILER_MESSAGES \
    "*ptxas* *PTXAS* *nvrtc* *NVRTC* *nvJitLink* *gpu-architecture* *gpu-name*"

static const char *why_target_unknown(const char *version, struct gpu_image target)
{
    const char *first = target_first_cuda(target), *dropped = target_dropped_in(target.sm);
    if (first && version_compare(version, first) < 0)
        return text_format("which came with CUDA %s", first);
    if (dropped && version_compare(version, dropped) >= 0)
        return text_format("which CUDA %s dropped", dropped);
    return NULL;
}

static bool is_ahead_of_driver(const struct trace *trace, const char *version)
{
    const struct driver *driver = driver_in_use(trace);
    return driver && driver->cuda_version &&
           version_part(version, 0) > version_part(driver->cuda_version, 0);
}

static const struct toolkit *suitable_toolkit(const struct trace *trace, struct gpu_image target)
{
    list_each (toolkit, &trace->toolkits)
        if (toolkit->nvcc && toolkit->version && !why_target_unknown(toolkit->version, target) &&
            !is_ahead_of_driver(trace, toolkit->version))
            return toolkit;
    return NULL;
}

static bool is_for_triton(const struct trace *trace, const struct gpu_compiler *compiler)
{
    list_each (python, &trace->pythons)
        list_each (module, &python->modules)
            if (text_equal(module->name, "triton"))
                return true;
    return text_contains(compiler->path, "/triton/") ||
           trace_variable(trace, compiler->process, "TRITON_PTXAS_PATH");
}

static void fix_compiler(const struct trace *trace, struct finding *finding,
                         const struct gpu_compiler *compiler, struct gpu_image target)
{
    const char *name = text_or(enum_name(&compiler_kind_names, compiler->kind), "compiler");
    const char *limit = driver_in_use(trace) ? driver_in_use(trace)->cuda_version : NULL;
    const struct toolkit *toolkit = suitable_toolkit(trace, target);
    bool for_triton = compiler->kind == COMPILER_PTXAS && is_for_triton(trace, compiler);
    if (for_triton && toolkit) {
        fix_set_variable(&finding->fix, "TRITON_PTXAS_PATH",
                         path_join(path_parent(toolkit->nvcc), "ptxas"));
        return;
    }
    finding->fix.advice = text_format(
        "%s the %s of a CUDA that knows %s%s.", for_triton ? "Set TRITON_PTXAS_PATH to" : "Use",
        name, text_or(compiler->target, "this GPU"),
        limit ? text_format(", and is no newer than %ld.x", version_part(limit, 0)) : "");
}

/* Programs that try the newest target first then compile for one that the compiler knows. */
static bool fell_back(const struct trace *trace, const struct gpu_compiler *failed)
{
    list_each (compiler, &trace->gpu_compilers)
        if (compiler->time_ns > failed->time_ns && optional_is(compiler->result, 0))
            return !ending_error_matching(trace, COMPILER_MESSAGES);
    return false;
}

static bool output_ran(const struct trace *trace, const struct gpu_compiler *compiler)
{
    bool ran = false;
    list_each (module, &ending_of(trace)->gpu_modules) {
        if (!text_equal(module->compiler, compiler->path))
            continue;
        if (module->outcome == OUTCOME_FAILED)
            return false;
        ran = true;
    }
    return ran;
}

static void check_compiler(const struct trace *trace, finding_list *findings,
                           const struct gpu_compiler *compiler)
{
    struct gpu_image target = {0};
    bool has_target = compiler->target && gpu_image_parse(compiler->target, &target);
    const char *reason = has_target ? why_target_unknown(compiler->version, target) : NULL;
    const char *fault;
    if (reason && !optional_is(compiler->result, 0) && !fell_back(trace, compiler))
        fault = text_format("cannot compile for %s, %s", compiler->target, reason);
    else if (is_ahead_of_driver(trace, compiler->version) && !output_ran(trace, compiler))
        fault = text_format("makes code that %s (CUDA %s) is too old to load",
                            driver_label(trace->driver), trace->driver->cuda_version);
    else
        return;
    struct finding *finding = finding_add(findings, FINDING_COMPILER_UNSUITED, HARM_GRAVE, "%s %s.",
                                          compiler_label(compiler), fault);
    finding_because(finding, "It is %s, run by %s.", compiler->path,
                    words_user(trace, compiler->caller));
    finding->fault.signs = COMPILER_MESSAGES " " INVALID_IMAGE_MESSAGES;
    finding_concerns(finding, SUBJECT_TOPIC,
                     text_format("%s: %s", TOPIC_KERNEL_FAILED, compiler->path));
    fix_compiler(trace, finding, compiler, target);
}

void rule_compiler_unsuited(const struct trace *trace, finding_list *findings)
{
    list_each (compiler, &trace->gpu_compilers)
        if (compiler->version)
            check_compiler(trace, findings, compiler);
}
