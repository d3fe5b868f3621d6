#include "facts/cuda/driver.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/cuda/gpu_host.h"
#include "facts/cuda/jit_cache.h"
#include "facts/cuda/version_binary.h"
#include "facts/describe.h"
#include "formats/driver_binary.h"
#include "knowledge/components.h"
#include "os/disk.h"

static bool involves_cuda(const struct trace *trace)
{
    list_each (load, &trace->loads)
        if (library_component(load->name))
            return true;
    return trace->driver || trace->frameworks.count || trace->run.kind == RUN_DOCTOR;
}

/* The hooks know only of the drivers that were called. */
static void add_uncalled_drivers(struct trace *trace)
{
    list_each (load, &trace->loads) {
        const struct file *file = load->failed ? NULL : trace_file(trace, load->path);
        if (!file || !text_equal(file->component, DRIVER_COMPONENT) ||
            trace_driver(trace, file->path))
            continue;
        struct driver *driver = NEW(struct driver);
        *driver = (struct driver){.path = file->path, .process = load->process};
        trace_add_driver(trace, driver);
    }
}

static bool suits_machine(const struct gpu_host *host, const char *path)
{
    struct driver_binary binary = driver_binary_read(path);
    if (!binary.is_driver || binary.is_stub)
        return false;
    if (host->wsl)
        return path_is_inside(path, WSL_FOLDER);
    return !host->kernel_version || text_equal(binary.version, host->kernel_version);
}

static const char *find_better_copy(struct trace *trace, const struct file *file)
{
    const struct gpu_host *host = trace->gpu_host;
    if (suits_machine(host, file->path))
        return NULL;
    string_list copies = {0};
    list_each (rival, &file->rivals)
        list_push(&copies, rival->path);
    list_each (copy, &host->installed_copies)
        list_push(&copies, copy);
    if (host->kernel_version)
        list_push(&copies,
                  text_format("%s/libcuda.so.%s", path_parent(file->path), host->kernel_version));
    list_each (copy, &copies)
        if (disk_is_file(copy) && suits_machine(host, copy))
            return describe_file(trace, copy)->path;
    return NULL;
}

/* An ordinary driver may carry the note too. It is a compat copy only when it stands in for
 * another: it is not the kernel module's own, nor the only one in the system's folders. */
static bool is_compat_copy(const struct gpu_host *host, const struct driver *driver)
{
    if (text_contains(path_name(path_parent(driver->path)), "compat"))
        return true;
    bool is_installed = strings_contain(&host->installed_copies, driver->path);
    if (!host->kernel_version)
        return !is_installed && !gpu_host_has_gpu(host);
    return !text_equal(driver->version, host->kernel_version) &&
           (!is_installed || driver->better_copy);
}

static enum driver_kind kind_of(const struct gpu_host *host, const struct driver *driver,
                                const struct driver_binary *binary)
{
    if (driver->kind == DRIVER_STUB || binary->is_stub)
        return DRIVER_STUB;
    if (path_is_inside(driver->path, WSL_FOLDER))
        return DRIVER_WSL;
    if (binary->compat_branches.count && is_compat_copy(host, driver))
        return DRIVER_COMPAT;
    return binary->is_driver || driver->cuda_version ? DRIVER_REAL : DRIVER_UNKNOWN;
}

static void describe_driver(struct trace *trace, struct driver *driver)
{
    driver->kernel_version = trace->gpu_host->kernel_version;
    struct file *file = driver->path ? describe_file(trace, driver->path) : NULL;
    if (!file || file->state != FILE_PRESENT)
        return;
    struct driver_binary binary = driver_binary_read(file->path);
    if (binary.version && !text_equal(binary.version, file->version)) {
        file->version = binary.version;
        file->version_source = "binary";
    }
    driver->version = binary.version;
    driver->cuda_version = text_or(driver->cuda_version, binary.cuda_version);
    driver->better_copy = find_better_copy(trace, file);
    driver->compat_branches = binary.compat_branches;
    driver->kind = kind_of(trace->gpu_host, driver, &binary);
}

static void describe_compiler(struct trace *trace, struct gpu_compiler *compiler)
{
    struct file *file = describe_file(trace, compiler->path);
    if (!file->version && compiler->kind == COMPILER_PTXAS && file->state == FILE_PRESENT) {
        file->version = binary_version_at(file->path, "nvcc");
        file->version_source = file->version ? "binary" : NULL;
    }
    compiler->version = file->version;
}

/* Asking costs up to seconds, so a run that went well is left without an answer. */
static bool fix_may_depend_on_gpu(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && framework->cpu_only)
            return true;
    bool driver_refused = trace->driver && trace->driver->cuda_version &&
                          !optional_is(trace->driver->init_result, RESULT_SUCCESS);
    bool run_failed = trace->run.exit_code.known && trace->run.exit_code.value != 0;
    return trace->run.kind == RUN_DOCTOR ||
           (trace->run.kind == RUN_COMMAND && (driver_refused || run_failed));
}

void driver_gather(struct trace *trace)
{
    list_each (compiler, &trace->gpu_compilers)
        describe_compiler(trace, compiler);
    if (!involves_cuda(trace))
        return;
    trace->gpu_host = gpu_host_read(trace->run.kernel);
    add_uncalled_drivers(trace);
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers)
        describe_driver(trace, driver);
    if (!trace->gpus.count && fix_may_depend_on_gpu(trace))
        trace->gpus = gpu_host_list_gpus();
    list_each (module, &trace->gpu_modules)
        if (module->owner)
            describe_file(trace, module->owner);
    trace->jit_cache = jit_cache_read(trace);
}
