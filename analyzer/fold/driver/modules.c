/* Follows each module through its calls, and ties the JIT's compiles to the modules. */
#include <inttypes.h>

#include "base/pool.h"
#include "base/text.h"
#include "fold/driver/state.h"
#include "knowledge/results.h"

enum {
    STRAY_LOOKBACK = 256
};

static const char *module_key(uint64_t id)
{
    return text_format("%" PRIx64, id);
}

static struct module_load *module_add(struct driver_fold *fold, const struct record *record,
                                      struct module_load model)
{
    struct module_load *module = NEW(struct module_load);
    *module = model;
    module->process = driver_process_of(fold, record);
    module->time_ns = record->time_ns;
    list_push(&module->process->modules, module);
    return module;
}

void modules_fold_begin(struct driver_fold *fold, const struct record *record)
{
    /* One libcuda may forward to another, as WSL's does. The outer call stands for both. */
    struct driver_thread *thread = driver_thread_of(fold, record);
    if (thread->loading)
        return;
    struct record_module body;
    record_body(record, &body, sizeof body);
    size_t count = body.image_count < MODULE_IMAGES_MAX ? body.image_count : MODULE_IMAGES_MAX;
    struct gpu_image *images = pool_alloc_array(count, sizeof *images);
    for (size_t index = 0; index < count; index++)
        images[index] = body.images[index];
    struct module_load *module =
        module_add(fold, record,
                   (struct module_load){.code = {images, count, 1},
                                        .format = body.format,
                                        .flags = body.flags,
                                        .holder = record_string(record, 0),
                                        .caller = record_string(record, 1)});
    map_put(&fold->modules_by_id, module_key(body.id), module);
    thread->loading = module;
    if (!module->holder || module->flags & MODULE_FROM_FILE) {
        module->compiler = thread->compiler;
        thread->compiler = NULL;
    }
}

void modules_fold_jit_begin(struct driver_fold *fold, const struct record *record)
{
    int64_t run_ns = fold->trace->run.duration_ns;
    struct jit_compile *compile = NEW(struct jit_compile);
    compile->begin_ns = record->time_ns;
    compile->end_ns = run_ns > record->time_ns ? run_ns : record->time_ns;
    struct driver_process *process = driver_process_of(fold, record);
    struct driver_thread *thread = driver_thread_of(fold, record);
    list_push(&process->compiles, compile);
    list_push(&thread->unclaimed, compile);
}

void modules_fold_jit_end(struct driver_fold *fold, const struct record *record)
{
    const struct driver_thread *thread = driver_thread_of(fold, record);
    struct jit_compile *compile = list_last(&thread->unclaimed);
    if (compile && compile->begin_ns <= record->time_ns)
        compile->end_ns = record->time_ns;
}

/* Both return the time that the compiles took. */
static int64_t claim_latest_compile(struct module_load *module, struct driver_thread *thread)
{
    struct jit_compile *compile = thread->unclaimed.items[--thread->unclaimed.count];
    compile->claimed = module->compiled = true;
    return compile->end_ns - compile->begin_ns;
}

static int64_t claim_compiles(struct module_load *module, struct driver_thread *thread,
                              int64_t since_ns)
{
    int64_t total_ns = 0;
    while (thread->unclaimed.count && list_last(&thread->unclaimed)->begin_ns >= since_ns)
        total_ns += claim_latest_compile(module, thread);
    return total_ns;
}

static bool would_jit(const struct module_load *module)
{
    struct gpu_target target = driver_process_target(module->process, module->device);
    enum gpu_verdict verdict = gpu_choose(module->code.images, module->code.count, &target).verdict;
    return verdict == GPU_VERDICT_JIT || verdict == GPU_VERDICT_PTX_TOO_NEW;
}

static void note_failure(struct module_load *module, const struct record *record, int result)
{
    if (result == RESULT_SUCCESS || module->result != RESULT_SUCCESS)
        return;
    module->result = result;
    module->failed_call = record_string(record, 0);
}

/* A load past the limit on repeats has no record of its own beginning. */
static struct module_load *repeat_of(struct driver_fold *fold, const struct record *record,
                                     const struct module_load *earlier)
{
    return module_add(fold, record,
                      (struct module_load){.code = earlier->code,
                                           .format = earlier->format,
                                           .flags = earlier->flags,
                                           .holder = earlier->holder,
                                           .caller = earlier->caller,
                                           .compiler = earlier->compiler,
                                           .fetched = earlier->fetched});
}

void modules_fold_loaded(struct driver_fold *fold, const struct record *record)
{
    struct record_module_call body;
    record_body(record, &body, sizeof body);
    struct module_load *module = map_get(&fold->modules_by_id, module_key(body.id));
    if (!module)
        return;
    struct driver_thread *thread = driver_thread_of(fold, record);
    if (module != thread->loading)
        module = repeat_of(fold, record, module);
    thread->loading = NULL;
    module->returned = true;
    module->device = body.device;
    module->duration_ns = driver_call_duration(fold, record, body.started_ns);
    module->time_ns = record->time_ns - module->duration_ns;
    claim_compiles(module, thread, module->time_ns);
    note_failure(module, record, body.result);
}

/* Its compile, if it had one, came inside the fetch or some time before it. */
static struct module_load *private_module(struct driver_fold *fold, const struct record *record,
                                          struct record_module_call call)
{
    struct driver_thread *thread = driver_thread_of(fold, record);
    struct module_load *module = module_add(fold, record,
                                            (struct module_load){.format = CODE_FATBIN,
                                                                 .holder = record_string(record, 2),
                                                                 .caller = record_string(record, 3),
                                                                 .device = call.device,
                                                                 .returned = true,
                                                                 .inferred = true});
    const struct jit_compile *latest = list_last(&thread->unclaimed);
    module->code = private_guess_images(fold, module, latest != NULL);
    int64_t fetch_ns = record->time_ns - driver_call_duration(fold, record, call.started_ns);
    if (latest && latest->begin_ns < fetch_ns && (module->code.count == 0 || would_jit(module)))
        module->duration_ns = claim_latest_compile(module, thread);
    return module;
}

void modules_fold_fetched(struct driver_fold *fold, const struct record *record)
{
    struct record_module_call body;
    record_body(record, &body, sizeof body);
    struct module_load *module = map_get(&fold->modules_by_id, module_key(body.id));
    if (!body.id && body.started_ns && text_starts_with(record_string(record, 0), "cuModule"))
        module = private_module(fold, record, body);
    if (!module)
        return;
    struct driver_thread *thread = driver_thread_of(fold, record);
    int64_t duration_ns = driver_call_duration(fold, record, body.started_ns);
    if (body.started_ns)
        claim_compiles(module, thread, record->time_ns - duration_ns);
    else if (would_jit(module))
        duration_ns = claim_compiles(module, thread, module->time_ns);
    module->duration_ns += duration_ns;
    module->symbol = text_or(module->symbol, record_string(record, 1));

    /* A library is loaded for each GPU in turn: the one that counts is the first to refuse it. */
    if (module->result == RESULT_SUCCESS &&
        (!module->fetched || driver_result_is_about_code(body.result)))
        module->device = body.device;
    module->fetched = true;
    if (driver_result_is_about_code(body.result))
        note_failure(module, record, body.result);
}

/* Among the first `count`, the latest that has had no compile; failing that, the latest. */
static struct module_load *likeliest_module(const module_load_list *candidates, size_t count)
{
    for (size_t back = 1; back <= count && back <= STRAY_LOOKBACK; back++)
        if (!candidates->items[count - back]->compiled)
            return candidates->items[count - back];
    return count ? candidates->items[count - 1] : NULL;
}

void modules_claim_stray_compiles(struct driver_process *process)
{
    list_each (thread, &process->threads)
        if (thread->loading)
            thread->loading->duration_ns =
                claim_compiles(thread->loading, thread, thread->loading->time_ns);

    module_load_list candidates = {0};
    list_each (module, &process->modules)
        if (would_jit(module))
            list_push(&candidates, module);
    size_t earlier = 0;
    list_each (compile, &process->compiles) {
        while (earlier < candidates.count &&
               candidates.items[earlier]->time_ns <= compile->begin_ns)
            earlier++;
        struct module_load *module =
            compile->claimed ? NULL : likeliest_module(&candidates, earlier);
        if (!module)
            continue;
        module->inferred |= !module->compiled;
        module->duration_ns += compile->end_ns - compile->begin_ns;
        compile->claimed = module->compiled = true;
    }
}
