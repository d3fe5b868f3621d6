#include "facts/search/repeats.h"

#include "base/text.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return (hash ^ hash >> 29 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The fold keeps each string and each trail once, so addresses will do. */
static const char *key_of(const struct history *history)
{
    uint64_t hash = 0;
    list_each (load, &history->process->loads) {
        const uint64_t observed[] = {
            (uintptr_t)load->name,  (uintptr_t)load->requested_by, (uintptr_t)load->path,
            (uintptr_t)load->error, (uintptr_t)load->trail.items,  load->kind,
            load->failed,           load->failure_inferred,        load->unloaded,
            load->trail_observed};
        array_each (value, observed)
            hash = mix(hash, *value);
    }
    return text_format("%s %zu %jx", history->key, history->process->loads.count, (uintmax_t)hash);
}

static void copy_explanation(struct load *load, const struct load *model)
{
    load->name = model->name;
    load->requested_by = model->requested_by;
    load->requester_inferred = model->requester_inferred;
    load->opened = model->opened;
    load->path = model->path;
    load->recovered = model->recovered;
    load->trail = model->trail;
    load->tag_owner = model->tag_owner;
    load->found_by = model->found_by;
    load->found_by_observed = model->found_by_observed;
    load->diagnosis = model->diagnosis;
    load->own_copy = model->own_copy;
}

bool repeats_explain(const struct history *history)
{
    const char *key = key_of(history);
    const struct process *earlier = map_get(&history->model->explained, key);
    if (!earlier) {
        map_put(&history->model->explained, key, history->process);
        return false;
    }
    list_each (load, &history->process->loads)
        copy_explanation(load, earlier->loads.items[load_index]);
    return true;
}
