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
    if (!module->owner)
        return "an unknown file";
    return library_component(module->owner) ? words_library(trace, module->owner)
                                            : words_user(trace, module->owner);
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
