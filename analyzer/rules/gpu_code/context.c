#include "rules/gpu_code/context.h"

#include "knowledge/compatibility.h"

const char *module_owner_name(const struct trace *trace, const struct gpu_module *module)
{
    if (library_component(module->owner))
        return words_library(trace, module->owner);
    return module->owner ? words_user(trace, module->owner) : "an unknown file";
}

const char *gpu_label(const struct trace *trace, const char *arch)
{
    const struct gpu *named =
        first_of(gpu, trace->gpus, gpu->name && arch && text_equal(gpu->arch, arch));
    return named ? text_format("%s (%s)", named->name, arch) : text_or(arch, "this GPU");
}

const char *compiler_label(const struct gpu_compiler *compiler)
{
    const char *name = text_or(enum_name(&compiler_kind_names, compiler->kind), "a compiler");
    return compiler->version ? text_format("%s %s", name, compiler->version) : name;
}

const char *forced_jit_switch(const struct trace *trace, const struct gpu_module *module)
{
    struct gpu_target target = {.sm = module->gpu ? gpu_arch_parse(module->gpu) : 0};
    struct gpu_image image;
    bool has_sass = any_of(name, module->images,
                           gpu_image_parse(name, &image) &&
                               gpu_choose(&image, 1, &target).verdict == GPU_VERDICT_SASS);
    return first_of(variable, text_words("CUDA_FORCE_PTX_JIT CUDA_FORCE_JIT", " "),
                    has_sass && driver_has_switch(trace->driver, variable));
}

void fix_switch_off(struct fix *fix, const char *variable)
{
    if (variables_get(&fix->trace->run.environment, variable))
        fix_set_variable(fix, variable, NULL);
    else
        fix->advice = text_format("The program or its launcher sets %s: remove that.", variable);
}
