#include "views/json_model.h"

#include "base/text.h"
#include "output/json_values.h"

static json_t *json_enum(const struct enum_names *names, unsigned value)
{
    return json_text(enum_name(names, value));
}

static json_t *json_copy_of(const struct trace *trace, const char *path)
{
    const struct file *file = trace_file(trace, path);
    return JSON_OBJECT({"path", json_text(path)},
                       {"version", json_text(file ? file->version : NULL)},
                       {"origin", file ? json_enum(&origin_names, file->origin) : json_null()});
}

static json_t *json_rivals(const struct trace *trace, const struct file *file)
{
    json_t *rivals = json_array();
    list_each (rival, &file->rivals) {
        json_t *row = json_copy_of(trace, rival->path);
        json_object_set_new(row, "lost_because", json_enum(&rival_loss_names, rival->loss));
        json_array_append_new(rivals, row);
    }
    return rivals;
}

void json_library_add_pids(json_t *row, const struct trace *trace, const struct library *library)
{
    struct map seen = {0};
    list_each (load, &library->loads) {
        const struct process *process = trace_process(trace, load->process);
        if (process && map_add(&seen, text_format("%d", process->pid)))
            json_array_append_new(json_object_get(row, "pids"), json_integer(process->pid));
    }
}

json_t *json_trail(const struct load *load)
{
    json_t *steps = json_array();
    list_each (step, &load->trail)
        json_array_append_new(steps, JSON_OBJECT({"path", json_text(step->path)},
                                                 {"rule", json_enum(&found_by_names, step->rule)},
                                                 {"tag_owner", json_text(step->tag_owner)}));
    return steps;
}

// clang-format off
json_t *json_library(const struct trace *trace, const struct library *library)
{
    const struct file *file = library->file;
    const struct load *load = library->load;
    const struct package *package = trace_package(trace, file->package);
    bool is_described = trace_file(trace, file->path);
    return JSON_OBJECT(
        {"path", json_text(file->path)},
        {"soname", json_text(file->soname)},
        {"pids", json_array()},
        {"component", json_text(file->component)},
        {"version", json_text(file->version)},
        {"version_source", json_text(file->version_source)},
        {"origin", is_described ? json_enum(&origin_names, file->origin) : json_null()},
        {"package", json_text(package ? package->name : NULL)},
        {"package_version", json_text(package ? package->version : NULL)},
        {"found_by", json_enum(&found_by_names, load->found_by)},
        {"found_by_observed", json_boolean(load->found_by_observed)},
        {"tag_owner", json_text(load->tag_owner)},
        {"requested_by", json_text(load->requested_by)},
        {"state", is_described ? json_enum(&file_state_names, file->state) : json_null()},
        {"rivals", json_rivals(trace, file)});
}

json_t *json_failed_load(const struct load *load, const finding_list *findings)
{
    return JSON_OBJECT(
        {"name", json_text(load->name)},
        {"path", json_text(load->path)},
        {"requested_by", json_text(load->requested_by)},
        {"error", json_text(load_error(load))},
        {"error_observed", json_boolean(load->error)},
        {"harmless", json_boolean(findings_call_harmless(findings, load))});
}

/* All that supports the title, in the order that the report gives it. */
static json_t *json_evidence(const struct finding *finding)
{
    string_list lines = {0};
    strings_push_unique(&lines, finding->saw);
    list_each (line, &finding->because)
        list_push(&lines, text_trim(line));
    strings_push_unique(&lines, finding->how);
    list_each (line, &finding->evidence)
        list_push(&lines, line);
    return json_texts(&lines);
}

json_t *json_finding(const struct finding *finding)
{
    return JSON_OBJECT(
        {"id", json_text(finding->id)},
        {"inferred", json_boolean(finding->is_inferred)},
 {"severity", json_text(severity_name(finding->severity))},
        {"title", json_text(finding->title)},
        {"evidence", json_evidence(finding)},
        {"fix", json_text(finding_fix_text(finding))},
        {"fix_commands", json_texts(&finding->fix.commands)},
        {"saw", json_text(finding->saw)},
        {"because", json_texts(&finding->because)},
        {"how", json_text(finding->how)},
        {"advice", json_text(finding->fix.advice)},
        {"innocent", json_text(finding->innocent)});
}

json_t *json_driver(const struct driver *driver)
{
    return JSON_OBJECT(
        {"path", json_text(driver->path)},
        {"version", json_text(driver->version)},
        {"cuda_version", json_text(driver->cuda_version)},
        {"init_result", json_optional(driver->init_result)},
        {"kind", json_enum(&driver_kind_names, driver->kind)},
        {"kernel_version", json_text(driver->kernel_version)});
}

json_t *json_gpu_module(const struct gpu_module *module)
{
    return JSON_OBJECT(
        {"owner", json_text(module->owner)},
        {"images", json_texts(&module->images)},
        {"chosen", json_text(module->chosen)},
        {"result", json_optional(module->result)},
        {"outcome", json_enum(&gpu_outcome_names, module->outcome)},
        {"observed", json_boolean(module->observed)},
        {"made_at_run_time", json_boolean(module->made_at_run_time)},
        {"compiler", json_text(module->compiler)});
}

json_t *json_gpu_compiler(const struct gpu_compiler *compiler)
{
    return JSON_OBJECT(
        {"kind", json_enum(&compiler_kind_names, compiler->kind)},
        {"path", json_text(compiler->path)},
        {"version", json_text(compiler->version)},
        {"target", json_text(compiler->target)},
        {"result", json_optional(compiler->result)});
}

json_t *json_framework(const struct trace *trace, const struct framework *framework)
{
    const struct package *package = trace_package(trace, framework->package);
    return JSON_OBJECT(
        {"name", json_text(framework->name)},
        {"path", json_text(framework->directory)},
        {"version", json_text(framework->version)},
        {"built_for_cuda", json_text(framework->built_for_cuda)},
        {"cpu_only", json_boolean(framework->cpu_only)},
        {"package", json_text(package ? package->name : NULL)});
}
// clang-format on
