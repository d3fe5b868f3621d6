/* Decides what became of each module, and folds the modules that fared alike into one row. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/driver/state.h"
#include "formats/driver_binary.h"
#include "knowledge/image.h"

enum {
    /* The smallest kernel compiles in about 18 ms, and comes from the cache in a few. */
    SLOWEST_CACHE_HIT_MS = 10,
    SLOWEST_LIKELY_CACHE_HIT_MS = 1000,
    /* Past this many, the files that one caller loads are a cache of its own making. */
    MOST_FILES_NAMED = 8,
};

static void row_choose(struct gpu_module *row, struct gpu_choice choice)
{
    struct gpu_image image = choice.image;
    row->chosen = choice.verdict == GPU_VERDICT_NONE ? NULL : gpu_image_name(image);
    row->ptx_isa = row->chosen && image.isa_major
                       ? text_format("%u.%u", image.isa_major, image.isa_minor)
                       : NULL;
}

static int by_image(const void *left, const void *right)
{
    return gpu_image_compare(*(const struct gpu_image *)left, *(const struct gpu_image *)right);
}

struct gpu_module *outcome_row(const struct driver_process *process, struct image_set code,
                               struct gpu_target target)
{
    struct gpu_module *row = NEW(struct gpu_module);
    row->process = process->process->id;
    row->count = 1;
    row->gpu = target.sm ? text_format("sm_%u", target.sm) : NULL;
    LIST(const struct gpu_image) images = {0};
    for (size_t index = 0; index < code.count; index++)
        list_push(&images, &code.images[index]);
    list_sort(&images, by_image);
    list_each (image, &images)
        strings_push_unique(&row->images, gpu_image_name(*image));
    row_choose(row, gpu_choose(code.images, code.count, &target));
    return row;
}

static bool has_image_of(struct image_set code, enum gpu_image_kind kind)
{
    for (size_t index = 0; index < code.count; index++)
        if (code.images[index].kind == kind)
            return true;
    return false;
}

static bool loaded_a_compiler(const struct driver_process *process)
{
    list_each (load, &process->trace->loads)
        if (load->process == process->process->id && !load->failed &&
            text_matches_any(path_name(load->name), "libnvidia-ptxjitcompiler* libnvidia-gpucomp*"))
            return true;
    return false;
}

/* 0 when any compile would have been seen. A driver that knows the hooked entry point need not look
 * it up until it has to compile. */
static int slowest_cache_hit_ms(const struct driver_process *process)
{
    const struct driver *driver = process->driver;
    if (process->jit_is_hooked)
        return 0;
    if (!driver || !driver->path || !driver_binary_mentions(driver->path, JIT_ENTRY_NAME))
        return SLOWEST_CACHE_HIT_MS;
    return loaded_a_compiler(process) ? SLOWEST_LIKELY_CACHE_HIT_MS : 0;
}

/* PTX was taken and no compile was seen: the cache had it, provided that a compile would show. */
static void settle_uncompiled_ptx(struct gpu_module *row, const struct module_load *module)
{
    struct driver_process *process = module->process;
    if (!process->slowest_cache_hit_ms.known)
        process->slowest_cache_hit_ms = KNOWN(slowest_cache_hit_ms(process));
    int64_t slowest_ns = process->slowest_cache_hit_ms.value * NANOSECONDS_PER_MILLISECOND;
    bool seems_compiled = module->duration_ns > slowest_ns ||
                          driver_has_switch(process->driver, "CUDA_CACHE_DISABLE");
    row->outcome = slowest_ns && seems_compiled ? OUTCOME_JIT : OUTCOME_JIT_CACHED;
    row->observed &= !slowest_ns;
}

/* The driver took it, but the tables know no image of it that suits, or the GPU is unknown. */
static void settle_unexpected(struct gpu_module *row, const struct module_load *module)
{
    bool has_sass = has_image_of(module->code, GPU_IMAGE_SASS);
    bool has_ptx = has_image_of(module->code, GPU_IMAGE_PTX);
    if (module->fetched && has_sass && !has_ptx)
        row->outcome = OUTCOME_SASS;
    else if (module->fetched && has_ptx && !has_sass)
        settle_uncompiled_ptx(row, module);
    if (row->outcome != OUTCOME_UNUSED && row->images.count == 1)
        row->chosen = row->images.items[0];
    row->observed = false;
}

static void settle(struct gpu_module *row, const struct module_load *module,
                   struct gpu_target target)
{
    struct image_set code = module->code;
    enum gpu_verdict verdict = gpu_choose(code.images, code.count, &target).verdict;
    bool is_only_sass = has_image_of(code, GPU_IMAGE_SASS) && !has_image_of(code, GPU_IMAGE_PTX);
    if (module->result != RESULT_SUCCESS) {
        row->outcome = OUTCOME_FAILED;
        if (module->result == RESULT_NO_KERNEL_IMAGE)
            row_choose(row, GPU_CHOICE_NONE);
    } else if (module->compiled && !is_only_sass) {
        row->outcome = OUTCOME_JIT;
        target.force_jit = true;
        row_choose(row, gpu_choose(code.images, code.count, &target));
    } else if (!module->returned || (module->flags & MODULE_DEFERRED && !module->fetched)) {
        row->observed &= module->returned;
    } else if (verdict == GPU_VERDICT_SASS) {
        row->outcome = OUTCOME_SASS;
    } else if (verdict == GPU_VERDICT_JIT) {
        settle_uncompiled_ptx(row, module);
    } else {
        settle_unexpected(row, module);
    }
}

/* A call through ctypes or cffi is the program's own doing. */
static void row_put_down_to_caller(struct gpu_module *row, const struct module_load *module)
{
    bool is_go_between = text_matches_any(path_name(module->caller), "libffi* _ctypes.* _cffi_*");
    row->owner = is_go_between ? module->process->process->executable : module->caller;
    row->only_loaded_by_owner = true;
}

static struct gpu_module *row_of(const struct module_load *module)
{
    struct gpu_target target = driver_process_target(module->process, module->device);
    /* The switch is about fatbins: a bare cubin has nothing else to offer. */
    target.force_jit &= module->format == CODE_FATBIN;
    struct gpu_module *row = outcome_row(module->process, module->code, target);
    row->time_ns = module->time_ns;
    row->duration_ns = module->duration_ns;
    row->owner = module->holder;
    if (!module->holder)
        row_put_down_to_caller(row, module);
    row->observed = !module->inferred || module->result != RESULT_SUCCESS;
    if (module->returned && row->observed)
        row->result = KNOWN(module->result);
    row->refused_zstd = module->result != RESULT_SUCCESS && module->flags & MODULE_ZSTD;
    row->failed_call = module->failed_call;
    row->symbol = module->symbol;
    row->compiler = module->compiler;
    row->made_at_run_time = module->compiler || module->format == CODE_PTX ||
                            module->flags & MODULE_LINK_INPUT || module->format == CODE_UNKNOWN;
    settle(row, module, target);
    return row;
}

static gpu_module_list rows_of(const struct driver_process *process)
{
    struct map files = {0};
    size_t file_count = 0;
    list_each (module, &process->modules)
        file_count +=
            module->flags & MODULE_FROM_FILE && module->holder && map_add(&files, module->holder);
    gpu_module_list rows = {0};
    list_each (module, &process->modules) {
        /* Nothing can be said of code that could not be read and gave no trouble. */
        if (module->code.count == 0 && module->result == RESULT_SUCCESS && !module->compiled)
            continue;
        struct gpu_module *row = row_of(module);
        if (module->flags & MODULE_FROM_FILE && file_count > MOST_FILES_NAMED &&
            row->outcome != OUTCOME_FAILED)
            row_put_down_to_caller(row, module);
        list_push(&rows, row);
    }
    return rows;
}

/* A compile with no module to go to is still time spent, unless it may be the one that failed. */
static void add_ownerless_compiles(const struct driver_process *process, gpu_module_list *rows)
{
    bool has_refused_ptx = false;
    list_each (row, rows)
        has_refused_ptx |= row->unsuited && !row->observed && row->chosen;
    list_each (compile, &process->compiles) {
        if (compile->claimed || (has_refused_ptx && compile == list_last(&process->compiles)))
            continue;
        struct gpu_module *row =
            outcome_row(process, (struct image_set){0}, driver_process_target(process, 0));
        row->time_ns = compile->begin_ns;
        row->duration_ns = compile->end_ns - compile->begin_ns;
        row->outcome = OUTCOME_JIT;
        row->observed = true;
        list_push(rows, row);
    }
}

/* A lazy load shows that a kernel was wanted. An eager load does not, nor does a prediction. */
static bool is_only_unsuited(const struct driver_process *process, const struct gpu_module *row)
{
    if (row->outcome != OUTCOME_FAILED || row->made_at_run_time)
        return false;
    bool lacks_image = optional_is(row->result, RESULT_NO_KERNEL_IMAGE) ||
                       optional_is(row->result, RESULT_PTX_TOO_NEW);
    return !row->observed || (lacks_image && process->loads_eagerly &&
                              text_starts_with(row->failed_call, "cuLibrary"));
}

static const char *row_key(const struct gpu_module *row)
{
    return text_format("%d %d %d %d %" PRId64 " %s %s %s %s\n%s\n%s", row->outcome, row->observed,
                       row->unsuited, row->made_at_run_time, row->result.value,
                       text_or(row->gpu, ""), text_or(row->chosen, ""), text_or(row->ptx_isa, ""),
                       text_join(&row->images, ","), text_or(row->owner, ""),
                       text_or(row->compiler, ""));
}

void outcomes_settle(struct driver_fold *fold, struct driver_process *process)
{
    modules_claim_stray_compiles(process);
    gpu_module_list rows = rows_of(process);
    private_predict(fold, process, &rows);
    list_each (row, &rows) {
        row->unsuited = is_only_unsuited(process, row);
        row->outcome = row->unsuited ? OUTCOME_UNUSED : row->outcome;
    }
    add_ownerless_compiles(process, &rows);

    struct map rows_by_key = {0};
    list_each (row, &rows) {
        const char *key = row_key(row);
        struct gpu_module *first = map_get(&rows_by_key, key);
        if (first) {
            first->count += row->count;
            first->duration_ns += row->duration_ns;
            first->symbol = text_or(first->symbol, row->symbol);
        } else {
            map_put(&rows_by_key, key, row);
            list_push(&fold->trace->gpu_modules, row);
        }
    }
}
