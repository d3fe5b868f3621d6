/* Folds the records about drivers and GPUs, and hands the rest to the files beside it. */
#include "fold/driver/driver.h"

#include "base/pool.h"
#include "base/text.h"
#include "fold/driver/state.h"
#include "knowledge/image.h"

struct driver_fold *driver_fold_create(struct trace *trace)
{
    struct driver_fold *fold = NEW(struct driver_fold);
    fold->trace = trace;
    return fold;
}

struct driver_process *driver_process_find(const struct driver_fold *fold, int id)
{
    return map_get(&fold->processes_by_id, text_format("%d", id));
}

static void inherit(const struct driver_fold *fold, struct driver_process *child)
{
    const struct driver_process *parent = NULL;
    const struct process *process = child->process;
    while (!parent && process && process->forked) {
        parent = driver_process_find(fold, process->parent);
        process = trace_process(fold->trace, process->parent);
    }
    if (!parent)
        return;
    child->driver = parent->driver;
    child->loads_eagerly = parent->loads_eagerly;
    child->loads_in_public = parent->loads_in_public;
    child->jit_is_hooked = parent->jit_is_hooked;
    list_each (device, &parent->devices)
        list_push(&child->devices, device);
    list_each (file, &parent->registrants)
        list_push(&child->registrants, file);
}

struct driver_process *driver_process_of(struct driver_fold *fold, const struct record *record)
{
    struct driver_process *process = driver_process_find(fold, record->process);
    if (!process) {
        process = NEW(struct driver_process);
        process->trace = fold->trace;
        process->process = trace_process(fold->trace, record->process);
        inherit(fold, process);
        list_push(&fold->processes, process);
        map_put(&fold->processes_by_id, text_format("%d", record->process), process);
    }
    return process;
}

struct driver_thread *driver_thread_of(struct driver_fold *fold, const struct record *record)
{
    const char *key = text_format("%d/%u", record->process, record->thread);
    struct driver_thread *thread = map_get(&fold->threads_by_id, key);
    if (!thread) {
        struct driver_process *process = driver_process_of(fold, record);
        thread = NEW(struct driver_thread);
        list_push(&process->threads, thread);
        map_put(&fold->threads_by_id, key, thread);
    }
    return thread;
}

struct gpu_target driver_process_target(const struct driver_process *process, int number)
{
    const struct device *found = list_first(&process->devices);
    list_each (device, &process->devices)
        if (device->number == number)
            found = device;
    const struct driver *driver = process->driver;
    return (struct gpu_target){
        .sm = found && found->gpu->arch ? gpu_arch_parse(found->gpu->arch) : 0,
        .driver_cuda = driver ? driver->cuda_version : NULL,
        .force_jit = driver_has_switch(driver, "CUDA_FORCE_PTX_JIT") ||
                     driver_has_switch(driver, "CUDA_FORCE_JIT"),
    };
}

int64_t driver_call_duration(const struct driver_fold *fold, const struct record *record,
                             uint64_t started_ns)
{
    uint64_t now_ns = (uint64_t)fold->trace->run.started_clock_ns + (uint64_t)record->time_ns;
    return started_ns && started_ns <= now_ns ? (int64_t)(now_ns - started_ns) : 0;
}

static void fold_version(struct driver_fold *fold, const struct record *record)
{
    struct record_driver_version body;
    record_body(record, &body, sizeof body);
    const char *path = record_string(record, 0);
    if (!path || map_has(&fold->versions_by_driver, path))
        return;
    struct driver *driver = NEW(struct driver);
    *driver = (struct driver){.path = path, .process = record->process};
    if (body.result == RESULT_STUB_LIBRARY)
        driver->kind = DRIVER_STUB;
    else if (body.result == RESULT_SUCCESS && body.version > 0)
        driver->cuda_version = text_format("%d.%d", body.version / 1000, body.version % 1000 / 10);
    map_put(&fold->versions_by_driver, path, driver);
    list_push(&fold->drivers, driver);
}

static void fold_caller(struct driver_fold *fold, const struct record *record)
{
    struct driver *driver = map_get(&fold->versions_by_driver, record_string(record, 0));
    if (driver)
        strings_push_unique(&driver->callers, record_string(record, 1));
}

/* The first answer completes the entry that the version made. Each other answer gets its own. */
static struct driver *driver_with_result(struct driver_fold *fold, const char *path, int result)
{
    list_each (driver, &fold->drivers)
        if (text_equal(driver->path, path) &&
            (!driver->init_result.known || driver->init_result.value == result))
            return driver;
    const struct driver *first = map_get(&fold->versions_by_driver, path);
    struct driver *driver = NEW(struct driver);
    *driver = (struct driver){.path = path, .cuda_version = first ? first->cuda_version : NULL};
    list_push(&fold->drivers, driver);
    return driver;
}

static variable_list read_settings(const struct record *record, size_t first)
{
    variable_list settings = {0};
    for (size_t index = first; index < record->strings.count; index++) {
        const char *entry = record_string(record, index);
        if (!text_contains(entry, "="))
            continue;
        struct variable *setting = NEW(struct variable);
        *setting = (struct variable){text_before(entry, "="), text_after(entry, "=")};
        list_push(&settings, setting);
    }
    return settings;
}

static void fold_init(struct driver_fold *fold, const struct record *record)
{
    struct record_driver_init body;
    record_body(record, &body, sizeof body);
    struct driver *driver = driver_with_result(fold, record_string(record, 0), body.result);
    struct driver *own = NEW(struct driver);
    *own = *driver;
    own->process = record->process;
    own->init_result = KNOWN(body.result);
    own->init_caller = record_string(record, 1);
    own->settings = read_settings(record, 2);
    if (body.result == RESULT_STUB_LIBRARY)
        own->kind = DRIVER_STUB;
    if (!driver->init_result.known)
        *driver = *own;
    if (body.result != RESULT_SUCCESS)
        return;

    struct driver_process *process = driver_process_of(fold, record);
    const char *asked = variables_get(&own->settings, "CUDA_MODULE_LOADING");
    process->driver = own;
    process->devices.count = 0;
    process->loads_eagerly = body.loading == LOADING_UNKNOWN ? text_equal(asked, "EAGER")
                                                             : body.loading == LOADING_EAGER;
}

static size_t count_alike(const gpu_list *gpus, const struct gpu *model)
{
    size_t count = 0;
    list_each (gpu, gpus)
        count += text_equal(gpu->name, model->name) && text_equal(gpu->arch, model->arch);
    return count;
}

/* Processes see overlapping sets of GPUs, so the run has the most that any saw of each model. */
static void fold_gpu(struct driver_fold *fold, const struct record *record)
{
    struct record_gpu body;
    record_body(record, &body, sizeof body);
    struct gpu *gpu = NEW(struct gpu);
    *gpu = (struct gpu){.name = record_string(record, 0),
                        .arch = body.sm ? text_format("sm_%u", body.sm) : NULL,
                        .observed = true};
    struct device *device = NEW(struct device);
    *device = (struct device){body.device, gpu};
    struct driver_process *process = driver_process_of(fold, record);
    list_push(&process->devices, device);

    gpu_list own = {0};
    list_each (known, &process->devices)
        list_push(&own, known->gpu);
    if (count_alike(&own, gpu) > count_alike(&fold->trace->gpus, gpu))
        list_push(&fold->trace->gpus, gpu);
}

static void fold_binding(struct driver_fold *fold, const struct record *record)
{
    struct driver_process *process = driver_process_of(fold, record);
    process->jit_is_hooked |= text_equal(record_string(record, 0), JIT_ENTRY_NAME);
    process->loads_in_public |= text_equal(record_string(record, 0), LIBRARY_LOAD_NAME);
}

static void fold_limit(struct driver_fold *fold, const struct record *record)
{
    trace_add_gap(fold->trace, GAP_RECORDS_LOST,
                  "process %u went past the limits on drivers, modules or compiles, and some of "
                  "its calls are left out",
                  record->pid);
}

static const struct {
    unsigned type;
    void (*fold)(struct driver_fold *fold, const struct record *record);
} folders[] = {
    {RECORD_DRIVER_VERSION, fold_version},
    {RECORD_DRIVER_CALLER, fold_caller},
    {RECORD_DRIVER_INIT, fold_init},
    {RECORD_DRIVER_GPU, fold_gpu},
    {RECORD_DRIVER_BOUND, fold_binding},
    {RECORD_DRIVER_LIMIT, fold_limit},
    {RECORD_MODULE_BEGIN, modules_fold_begin},
    {RECORD_MODULE_LOADED, modules_fold_loaded},
    {RECORD_MODULE_FETCHED, modules_fold_fetched},
    {RECORD_JIT_BEGIN, modules_fold_jit_begin},
    {RECORD_JIT_END, modules_fold_jit_end},
    {RECORD_COMPILER, compilers_fold_call},
    {RECORD_REGISTRATION, private_fold_registration},
};

void driver_fold_add(struct driver_fold *fold, const struct record *record)
{
    array_each (folder, folders)
        if (folder->type == record->type)
            folder->fold(fold, record);
}

static int rank_driver(const struct driver *driver)
{
    return optional_is(driver->init_result, RESULT_SUCCESS) ? 0 : driver->init_result.known ? 1 : 2;
}

static int by_rank(const void *left, const void *right)
{
    return rank_driver(left) - rank_driver(right);
}

void driver_fold_finish(struct driver_fold *fold)
{
    list_sort(&fold->drivers, by_rank);
    list_each (driver, &fold->drivers) {
        const struct driver *first = map_get(&fold->versions_by_driver, driver->path);
        if (first)
            driver->callers = first->callers;
        trace_add_driver(fold->trace, driver);
    }
    compilers_add_children(fold);
    list_each (process, &fold->processes)
        outcomes_settle(fold, process);
}
