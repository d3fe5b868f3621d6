/* A fatbin that was built only for other GPUs is normal, and matters only if the program wanted a
 * kernel from it. Where the trace does not show that, the way the run ended has to. */
#include "blame/ending.h"

/* Of the PTX that an unsuited module could have used, there is some only when it is too new. */
static bool error_names(const struct ending *ending, const struct gpu_module *module)
{
    const char *patterns = module->chosen ? PTX_TOO_NEW_MESSAGES : NO_KERNEL_IMAGE_MESSAGES;
    return any_of(error, ending->errors, text_matches_any(error->message, patterns));
}

/* With no telling error to go by: the run failed, or all of the program's own code is unusable. */
static bool ending_points_at(const struct trace *trace, const struct ending *ending,
                             const struct gpu_module *module)
{
    if (any_of(python, trace->pythons, python->process == module->process))
        return ending->mystery == MYSTERY_VAGUE && !library_component(module->owner);
    const struct process *process = trace_process(trace, module->process);
    return (ending->failed && !ending->signal) ||
           (process && text_equal(module->owner, process->executable));
}

static const char *key_of(const struct gpu_module *module, const char *kind)
{
    return text_format("%d %s", module->process, text_or(kind, ""));
}

gpu_module_list modules_settle(const struct trace *trace, const struct ending *ending)
{
    /* A file with nothing at all for this GPU is a likelier cause than one with a gap. */
    struct map usable = {0}, marks = {0};
    list_each (module, &trace->gpu_modules)
        if (module->outcome == OUTCOME_FAILED)
            map_add(&marks, key_of(module, "sure"));
        else if (!module->unsuited && module->chosen)
            map_add(&usable, key_of(module, module->owner));
    list_each (module, &trace->gpu_modules)
        if (module->unsuited && !map_has(&usable, key_of(module, module->owner)) &&
            error_names(ending, module))
            map_add(&marks, key_of(module, "prime"));
    gpu_module_list settled = {0};
    list_each (module, &trace->gpu_modules) {
        bool is_prime = module->unsuited && !map_has(&usable, key_of(module, module->owner));
        if (module->unsuited && !map_has(&marks, key_of(module, "sure")) &&
            (error_names(ending, module) ? is_prime || !map_has(&marks, key_of(module, "prime"))
                                         : is_prime && ending_points_at(trace, ending, module))) {
            module = NEW_COPY(struct gpu_module, module);
            module->outcome = OUTCOME_FAILED;
        }
        list_push(&settled, module);
    }
    return settled;
}
