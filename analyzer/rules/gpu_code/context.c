#include "rules/gpu_code/context.h"

#include "base/text.h"
#include "fix/torch.h"
#include "knowledge/compatibility.h"
#include "knowledge/components.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "words/owners.h"

const char *module_owner_name(const struct trace *trace, const struct gpu_module *module)
{
    return module->owner ? words_file(trace, module->owner) : "an unknown file";
}

static bool owner_has_working_code(const struct trace *trace, const struct gpu_module *failed)
{
    list_each (module, &ending_of(trace)->gpu_modules)
        if (module->process == failed->process && text_equal(module->owner, failed->owner) &&
            module->outcome != OUTCOME_FAILED && module->outcome != OUTCOME_UNUSED)
            return true;
    return false;
}

enum harm module_harm(const struct trace *trace, const struct gpu_module *module)
{
    bool is_nvidias = library_component(module->owner) != NULL;
    if (!owner_has_working_code(trace, module))
        return module->observed && !is_nvidias ? HARM_FATAL : HARM_GRAVE;
    /* NVIDIA's libraries, and programs that compile, try one image and fall back on another. */
    return module->made_at_run_time || is_nvidias ? HARM_DOUBTFUL : HARM_GRAVE;
}

void finding_cites_module(struct finding *finding, const struct gpu_module *module,
                          const char *messages)
{
    finding->fault.signs = messages;
    if (module->observed && module->result.known)
        finding_because(finding, "%s returned %s.", text_or(module->failed_call, "The driver"),
                        driver_result_text(module->result.value));
    else
        finding_because(finding, "This is predicted from the file: a runtime before CUDA 12 loads "
                                 "its code out of sight.");
    if (module->owner)
        finding_evidence(finding, "The code is %s %s.",
                         module->only_loaded_by_owner ? "loaded by" : "in", module->owner);
    if (module->symbol)
        finding_evidence(finding, "The program asked for %s.", module->symbol);
    /* Predictions are suspects for one failure. */
    const char *culprit = module->observed ? text_or(module->compiler, module->owner) : NULL;
    finding_concerns(finding, SUBJECT_TOPIC,
                     text_format("%s: %s", TOPIC_KERNEL_FAILED, text_or(culprit, "")));
}

bool module_has_suitable_sass(const struct gpu_module *module)
{
    struct gpu_target target = {.sm = module->gpu ? gpu_arch_parse(module->gpu) : 0};
    struct gpu_image image;
    list_each (name, &module->images)
        if (gpu_image_parse(name, &image) &&
            gpu_choose(&image, 1, &target).verdict == GPU_VERDICT_SASS)
            return true;
    return false;
}

const char *forced_jit_switch(const struct trace *trace)
{
    static const char *const switches[] = {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"};
    array_each (variable, switches)
        if (driver_has_switch(trace->driver, *variable))
            return *variable;
    return NULL;
}

void fix_switch_off(const struct trace *trace, struct finding *finding, const char *variable)
{
    if (variables_get(&trace->run.environment, variable))
        fix_unset_variable(&finding->fix, variable);
    else
        finding->fix.advice =
            text_format("The program or its launcher sets %s: remove that.", variable);
}

static bool is_built_on_torch(const struct file *file)
{
    if (file)
        list_each (needed, &file->needed)
            if (text_equal(library_framework(needed), "torch"))
                return true;
    return false;
}

/* Which CUDA versions can build for a GPU, as a phrase that follows "a build". */
static const char *with_suitable_cuda(unsigned sm)
{
    const char *first = target_first_cuda((struct gpu_image){.sm = sm});
    const char *dropped = target_dropped_in(sm);
    if (dropped)
        return text_format(" with a CUDA before %s", dropped);
    return first ? text_format(" with CUDA %s or later", first) : "";
}

void fix_native_code(const struct trace *trace, struct finding *finding,
                     const struct gpu_module *module)
{
    unsigned sm = module->gpu ? gpu_arch_parse(module->gpu) : 0;
    const struct file *file = trace_file(trace, module->owner);
    const struct framework *torch = cuda_torch(trace);
    bool is_nvidias = file && file->component;
    bool is_torchs =
        !module->only_loaded_by_owner && text_equal(library_framework(module->owner), "torch");
    if (!sm) {
        finding->fix.advice = "Use a build that has code for this GPU.";
    } else if (module->made_at_run_time) {
        finding->fix.advice =
            text_format("Have the program compile for sm_%u, and clear any cache of "
                        "kernels that it made on another machine.",
                        sm);
    } else if (is_torchs || is_nvidias) {
        if (!is_torchs || !torch || !fix_replace_torch(trace, &finding->fix, torch))
            finding->fix.otherwise =
                text_format("Install a build that has sm_%u, made%s.", sm, with_suitable_cuda(sm));
    } else if (is_built_on_torch(file)) {
        finding->fix.advice =
            text_format("Install a build of it that has sm_%u, or rebuild it from a "
                        "clean tree with TORCH_CUDA_ARCH_LIST=%u.%u.",
                        sm, sm / 10, sm % 10);
    } else {
        finding->fix.advice =
            text_format("Use a build that has sm_%u, or rebuild it%s: `nvcc -gencode "
                        "arch=compute_%u,code=sm_%u`.",
                        sm, with_suitable_cuda(sm), sm, sm);
    }
}

const struct gpu_compiler *compiler_at(const struct trace *trace, const char *path)
{
    list_each (compiler, &trace->gpu_compilers)
        if (text_equal(compiler->path, path))
            return compiler;
    return NULL;
}

const char *compiler_label(const struct gpu_compiler *compiler)
{
    const char *name = text_or(enum_name(&compiler_kind_names, compiler->kind), "a compiler");
    return compiler->version ? text_format("%s %s", name, compiler->version) : name;
}
