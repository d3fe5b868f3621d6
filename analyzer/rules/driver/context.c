#include "rules/driver/context.h"

#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "knowledge/components.h"
#include "words/owners.h"

bool caller_wants_gpu(const char *path)
{
    const char *component = library_component(path);
    return !component || text_equal(component, "cudart");
}

bool driver_was_wanted(const struct driver *driver)
{
    list_each (caller, &driver->callers)
        if (caller_wants_gpu(caller))
            return true;
    return false;
}

void finding_costs_gpu(struct finding *finding, bool was_wanted)
{
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
    finding->fault.signs = NO_GPU_MESSAGES;
    finding->fault.denies_gpu = was_wanted;
}

void finding_show_init(struct finding *finding, const struct driver *driver)
{
    if (driver->init_result.known)
        finding_evidence(finding, "cuInit returned %s, in %s.",
                         driver_result_text(driver->init_result.value),
                         text_or(driver->path, "the driver"));
}

const char *driver_label(const struct driver *driver)
{
    return driver && driver->version ? text_format("driver %s", driver->version) : "the driver";
}

const struct driver *driver_in_use(const struct trace *trace)
{
    return trace->driver && optional_is(trace->driver->init_result, RESULT_SUCCESS) ? trace->driver
                                                                                    : NULL;
}

static bool folder_gave_more(const struct trace *trace, const char *folder, const struct load *load)
{
    list_each (other, &trace->loads)
        if (!other->failed && text_equal(path_normalize(path_parent(other->opened)), folder) &&
            !text_equal(other->path, load->path) &&
            !(library_is_of_driver(other->name) && library_is_of_driver(load->name)))
            return true;
    return false;
}

bool fix_drop_folder(const struct trace *trace, struct fix *fix, const struct load *load)
{
    const char *folder = path_normalize(path_parent(load->opened));
    if (!folder || load->found_by != FOUND_BY_LD_LIBRARY_PATH ||
        folder_gave_more(trace, folder, load))
        return false;
    const struct process *process = trace_process(trace, load->process);
    const char *value = trace_variable(trace, load->process, "LD_LIBRARY_PATH");
    string_list entries = text_words(value, ":"), dropped = {0};
    list_each (entry, &entries)
        if (text_equal(path_normalize(path_join(process ? process->directory : NULL, entry)),
                       folder))
            list_push(&dropped, entry);
    if (dropped.count)
        fix_path_drop(fix, "LD_LIBRARY_PATH", value, &dropped);
    return dropped.count > 0;
}

const char *gpu_label(const struct trace *trace, const char *arch)
{
    list_each (gpu, &trace->gpus)
        if (gpu->name && arch && text_equal(gpu->arch, arch))
            return text_format("%s (%s)", gpu->name, arch);
    return text_or(arch, "this GPU");
}

const struct framework *cuda_torch(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && framework->built_for_cuda &&
            text_equal(framework->name, "torch"))
            return framework;
    return NULL;
}
