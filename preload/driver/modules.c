#include "preload/driver/modules.h"

#include "preload/driver/compilers.h"
#include "preload/driver/session.h"
#include "preload/driver/table.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/writer.h"

#include <stdatomic.h>

/* An id is a hash of the code, with the number of the load in its low bits. The table holds each
 * handle's id, and in a spare bit whether a fetch from it has been recorded. */
enum {
    ID_HASH_SHIFT = 16,
    HANDLE_FETCHED = 1 << (ID_HASH_SHIFT - 1),
    RESULT_REPEATS_MAX = 16,
    SYMBOL_SIZE = 1024,
};
_Static_assert(MODULE_REPEATS_MAX < (int)HANDLE_FETCHED, "the number of a load must fit");

static _Atomic uint64_t *handle_entry(const void *handle)
{
    return table_entry(table_mix(TOPIC_HANDLE, (uintptr_t)handle));
}

static void handle_set(const void *handle, uint64_t state)
{
    _Atomic uint64_t *entry = handle_entry(handle);
    if (entry)
        *entry = state;
}

struct module_call load_begin(const struct hook_call *call, struct code code, unsigned flags)
{
    struct module_call load = {.call = call};
    if (!call->watched)
        return load;
    struct code_description description = {.record.flags = flags};
    code_describe(code, &description);
    const char *holder = code.path ? description.path : objects_path_at(code.data);
    const char *caller = objects_path_at(call->caller);

    uint64_t key = table_mix(table_mix(TOPIC_CODE, system_pid()), description.fingerprint);
    key = table_mix(table_mix(key, code.path ? 0 : (uintptr_t)holder), (uintptr_t)caller);
    key = table_mix(key, flags);
    _Atomic uint64_t *loads = table_entry(key);
    uint64_t number = loads ? atomic_fetch_add(loads, 1) + 1 : UINT64_MAX;
    load.is_news = number <= MODULE_REPEATS_MAX;
    load.id = key << ID_HASH_SHIFT | (load.is_news ? number : MODULE_REPEATS_MAX);

    /* Before the call, which may crash, or compile until somebody kills the job. */
    struct record_module *record = &description.record;
    record->id = load.id;
    if (load.is_news)
        record_write(RECORD_MODULE_BEGIN, record,
                     offsetof(struct record_module, images) +
                         record->image_count * sizeof *record->images,
                     RECORD_STRINGS(holder, caller));
    load.earlier_compiles = jit_compile_count();
    load.started_ns = system_time_ns();
    return load;
}

/* A repeat is worth a record when the JIT ran, and the first few times that it fails. */
static bool is_worth_recording(const struct module_call *module, CUresult result)
{
    if (module->is_news || module->earlier_compiles != jit_compile_count())
        return true;
    uint64_t key = table_mix(table_mix(TOPIC_RESULT, module->id), result);
    return result != CUDA_SUCCESS && table_admit(key, RESULT_REPEATS_MAX);
}

static struct record_module_call call_record(const struct module_call *module, CUresult result)
{
    return (struct record_module_call){module->id, module->started_ns, result,
                                       session_device(module->call)};
}

CUresult load_end(const struct module_call *load, CUresult result, const void *handle)
{
    if (!load->call->watched)
        return result;
    if (is_worth_recording(load, result)) {
        struct record_module_call body = call_record(load, result);
        record_write(RECORD_MODULE_LOADED, &body, sizeof body, RECORD_STRINGS(load->call->name));
    }
    if (result == CUDA_SUCCESS && handle) {
        const void *value;
        memcpy(&value, handle, sizeof value);
        handle_set(value, load->id | (load->is_news ? 0 : HANDLE_FETCHED));
    }
    return result;
}

struct module_call fetch_begin(const struct hook_call *call, const void *from, const char *symbol)
{
    struct module_call fetch = {.call = call, .symbol = symbol};
    _Atomic uint64_t *entry = call->watched ? handle_entry(from) : NULL;
    uint64_t state = entry ? *entry : HANDLE_FETCHED;
    if (!(state & HANDLE_FETCHED))
        state = atomic_fetch_or(entry, HANDLE_FETCHED);
    fetch.id = state & ~(uint64_t)HANDLE_FETCHED;
    fetch.is_news = !(state & HANDLE_FETCHED);
    fetch.earlier_compiles = jit_compile_count();
    fetch.started_ns = fetch.is_news ? system_time_ns() : 0;
    return fetch;
}

/* Runtimes before CUDA 12 load in private, but then name a kernel by a string in its own file. */
__attribute__((noinline)) static void record_fetch(const struct module_call *fetch, CUresult result)
{
    char symbol[SYMBOL_SIZE] = "";
    struct peephole peephole;
    if (fetch->symbol && peephole_open(&peephole)) {
        peephole_read_string(&peephole, symbol, sizeof symbol, fetch->symbol);
        peephole_close(&peephole);
    }
    struct record_module_call body = call_record(fetch, result);
    record_write(RECORD_MODULE_FETCHED, &body, sizeof body,
                 RECORD_STRINGS(fetch->call->name, symbol,
                                fetch->id ? NULL : objects_path_at(fetch->symbol),
                                fetch->id ? NULL : objects_path_at(fetch->call->caller)));
}

CUresult fetch_end(const struct module_call *fetch, CUresult result)
{
    if (fetch->call->watched && is_worth_recording(fetch, result))
        record_fetch(fetch, result);
    return result;
}

void fetch_gave_module(const struct module_call *fetch, CUmodule module)
{
    _Atomic uint64_t *entry = fetch->call->watched ? handle_entry(module) : NULL;
    if (entry && (*entry & ~(uint64_t)HANDLE_FETCHED) != fetch->id)
        *entry = fetch->id;
}

void fetch_gave_kernel(const struct module_call *fetch, CUkernel kernel)
{
    if (fetch->call->watched)
        handle_set(kernel, fetch->id | HANDLE_FETCHED);
}
