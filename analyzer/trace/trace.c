#include "trace/trace.h"

#include "base/pool.h"
#include "base/query.h"
#include "base/text.h"
#include "trace/environment_index.h"

// clang-format off
DEFINE_SCHEMA(trace,
    STRUCT_FIELD(trace, run, run_schema),
    LIST_FIELD(trace, gaps, gap_schema),
    LIST_FIELD(trace, processes, process_schema),
    LIST_FIELD(trace, pythons, python_schema),
    LIST_FIELD(trace, environments, environment_schema),
    LIST_FIELD(trace, frameworks, framework_schema),
    LIST_FIELD(trace, packages, package_schema),
    LIST_FIELD(trace, misnamed_modules, misnamed_module_schema),
    LIST_FIELD(trace, files, file_schema),
    LIST_FIELD(trace, toolkits, toolkit_schema),
    LIST_FIELD(trace, extensions, extension_schema),
    LIST_FIELD(trace, torch_substitutes, torch_substitute_schema),
    POINTER_FIELD(trace, build_tools, build_tools_schema),
    POINTER_FIELD(trace, build, build_schema),
    LIST_FIELD(trace, intents, intent_schema),
    POINTER_FIELD(trace, examination, examination_schema),
    LIST_FIELD(trace, loads, load_schema),
    LIST_FIELD(trace, idle_libraries, idle_library_schema),
    POINTER_FIELD(trace, driver, driver_schema),
    LIST_FIELD(trace, other_drivers, driver_schema),
    POINTER_FIELD(trace, gpu_host, gpu_host_schema),
    LIST_FIELD(trace, gpus, gpu_schema),
    LIST_FIELD(trace, gpu_modules, gpu_module_schema),
    LIST_FIELD(trace, gpu_compilers, gpu_compiler_schema),
    POINTER_FIELD(trace, jit_cache, jit_cache_schema));
// clang-format on

struct process *trace_process(const struct trace *trace, int id)
{
    const process_list *processes = &trace->processes;
    if (id >= 1 && (size_t)id <= processes->count && processes->items[id - 1]->id == id)
        return processes->items[id - 1];
    /* Only a damaged trace has them out of place. */
    if (id >= 1)
        list_each (process, processes)
            if (process->id == id)
                return process;
    return NULL;
}

struct process *trace_parent(const struct trace *trace, const struct process *process)
{
    return process->parent < process->id ? trace_process(trace, process->parent) : NULL;
}

struct file *trace_file(const struct trace *trace, const char *path)
{
    return map_get(&trace->files_by_path, path);
}

struct package *trace_package(const struct trace *trace, const char *record)
{
    return map_get(&trace->packages_by_record, record);
}

struct environment *trace_environment(const struct trace *trace, const char *prefix)
{
    list_each (environment, &trace->environments)
        if (text_equal(environment->prefix, prefix))
            return environment;
    return NULL;
}

struct toolkit *trace_toolkit(const struct trace *trace, const char *root)
{
    list_each (toolkit, &trace->toolkits)
        if (text_equal(toolkit->root, root))
            return toolkit;
    return NULL;
}

driver_list trace_drivers(const struct trace *trace)
{
    driver_list drivers = {0};
    if (trace->driver)
        list_push(&drivers, trace->driver);
    list_each (driver, &trace->other_drivers)
        list_push(&drivers, driver);
    return drivers;
}

struct driver *trace_driver(const struct trace *trace, const char *path)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers)
        if (path && text_equal(driver->path, path))
            return driver;
    return NULL;
}

struct package *trace_owner(const struct trace *trace, const char *path)
{
    const struct file *file = trace_file(trace, path);
    return file ? trace_package(trace, file->package) : NULL;
}

const struct driver *trace_real_driver(const struct trace *trace)
{
    return maybe(trace->driver, kind) == DRIVER_STUB ? NULL : trace->driver;
}

bool trace_file_is_in_use(const struct trace *trace, const char *path)
{
    return maybe(trace_environment(trace, maybe(trace_file(trace, path), environment)), used);
}

const char *trace_variable(const struct trace *trace, int process_id, const char *name)
{
    const struct process *process = trace_process(trace, process_id);
    return variables_get(process ? &process->environment : &trace->run.environment, name);
}

struct process *trace_add_process(struct trace *trace)
{
    struct process *process = NEW(struct process);
    list_push(&trace->processes, process);
    process->id = (int)trace->processes.count;
    return process;
}

void trace_add_driver(struct trace *trace, struct driver *driver)
{
    if (trace->driver)
        list_push(&trace->other_drivers, driver);
    else
        trace->driver = driver;
}

struct file *trace_add_file(struct trace *trace, const char *path)
{
    struct file *file = trace_file(trace, path);
    if (!file) {
        file = NEW(struct file);
        file->path = path;
        list_push(&trace->files, file);
        map_put(&trace->files_by_path, path, file);
    }
    return file;
}

struct package *trace_add_package(struct trace *trace, const char *record, const char *name)
{
    struct package *package = trace_package(trace, record);
    if (!package) {
        package = NEW(struct package);
        *package = (struct package){.record = record, .name = name};
        list_push(&trace->packages, package);
        map_put(&trace->packages_by_record, record, package);
    }
    return package;
}

void trace_add_gap(struct trace *trace, enum gap_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *detail = text_vformat(format, arguments);
    va_end(arguments);
    if (!map_add(&trace->gap_details, detail))
        return;
    struct gap *gap = NEW(struct gap);
    *gap = (struct gap){kind, detail};
    list_push(&trace->gaps, gap);
}

void trace_index(struct trace *trace)
{
    list_each (process, &trace->processes)
        process->loads.count = 0;
    list_each (load, &trace->loads) {
        struct process *process = trace_process(trace, load->process);
        if (process)
            list_push(&process->loads, load);
    }
    list_each (file, &trace->files)
        map_put(&trace->files_by_path, file->path, file);
    list_each (package, &trace->packages)
        map_put(&trace->packages_by_record, package->record, package);
    list_each (environment, &trace->environments)
        environment_build_lookups(environment, &trace->packages);
    list_each (gap, &trace->gaps)
        map_add(&trace->gap_details, gap->detail);
}
