#include "rules/driver/context.h"

bool caller_wants_gpu(const char *path)
{
    return !library_component(path) || text_equal(library_component(path), "cudart");
}

bool visible_devices_are_none(const char *visible)
{
    return text_equal(visible, "") || text_equal(visible, "-1");
}

void finding_costs_gpu(struct finding *finding, bool was_wanted)
{
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
    finding->fault.signs = NO_GPU_MESSAGES;
    finding->fault.denies_gpu = was_wanted;
}

void finding_faults_driver(struct finding *finding, const struct driver *driver)
{
    finding_costs_gpu(finding, any_of(caller, driver->callers, caller_wants_gpu(caller)));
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
    const struct driver *driver = trace->driver;
    return driver && optional_is(driver->init_result, RESULT_SUCCESS) ? driver : NULL;
}

bool fix_drop_folder(struct fix *fix, const struct load *load)
{
    bool is_drivers = library_is_of_driver(load->name);
    return load->found_by == FOUND_BY_LD_LIBRARY_PATH &&
           !any_of(other, loads_beside(fix->trace, load),
                   !is_drivers || !library_is_of_driver(other->name)) &&
           fix_path_drop(fix, load->process, "LD_LIBRARY_PATH", path_parent(load->opened));
}

const struct framework *cuda_torch(const struct trace *trace)
{
    return first_of(each, trace->frameworks,
                    each->imported && each->built_for_cuda && text_equal(each->name, "torch"));
}
