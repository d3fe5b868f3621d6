#include "blame/modules.h"

#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"

/* Of the PTX that an unsuited module could have used, there is some only when it is too new. */
static bool error_names(const struct ending *ending, const struct gpu_module *module)
{
    const char *patterns = module->chosen ? PTX_TOO_NEW_MESSAGES : NO_KERNEL_IMAGE_MESSAGES;
    list_each (error, &ending->errors)
        if (text_matches_any(error->message, patterns))
            return true;
    return false;
}

/* With no telling error to go by: the run failed, or all of the program's own code is unusable. */
static bool ending_points_at(const struct trace *trace, const struct ending *ending,
                             const struct gpu_module *module)
{
    list_each (python, &trace->pythons)
        if (python->process == module->process)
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
    list_each (module, &trace->gpu_modules) {
        if (module->outcome == OUTCOME_FAILED)
            map_add(&marks, key_of(module, "sure"));
        else if (!module->unsuited && module->chosen)
            map_add(&usable, key_of(module, module->owner));
    }
    list_each (module, &trace->gpu_modules)
        if (module->unsuited && !map_has(&usable, key_of(module, module->owner)) &&
            error_names(ending, module))
            map_add(&marks, key_of(module, "prime"));
    gpu_module_list settled = {0};
    list_each (module, &trace->gpu_modules) {
        list_push(&settled, module);
        if (!module->unsuited || map_has(&marks, key_of(module, "sure")))
            continue;
        bool is_prime = !map_has(&usable, key_of(module, module->owner));
        if (error_names(ending, module) ? is_prime || !map_has(&marks, key_of(module, "prime"))
                                        : is_prime && ending_points_at(trace, ending, module)) {
            struct gpu_module *failed = NEW(struct gpu_module);
            *failed = *module;
            failed->outcome = OUTCOME_FAILED;
            settled.items[settled.count - 1] = failed;
        }
    }
    return settled;
}
