#include "fold/family.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "fold/fold.h"
#include "fold/record.h"

static const char *key_of(uint32_t pid)
{
    return text_format("%" PRIu32, pid);
}

/* The traced process that started the record's; 0 for a record that does not say. */
static uint32_t starter_of(const struct record *record)
{
    struct record_process process;
    struct record_fork fork;
    record_body(record, &process, sizeof process);
    record_body(record, &fork, sizeof fork);
    if (record->type == RECORD_PROCESS)
        return process.ppid;
    return record->type == RECORD_FORK ? fork.ancestor : 0;
}

static struct map find_members(uint32_t pid, struct record_reader reader)
{
    struct map members = {0}, forked_from = {0};
    map_add(&members, key_of(pid));
    for (struct record record; record_next(&reader, &record);) {
        uint32_t starter = starter_of(&record);
        if (!starter)
            continue;
        if (map_has(&members, key_of(starter)))
            map_add(&members, key_of(record.pid));
        map_put(&forked_from, key_of(record.pid),
                record.type == RECORD_FORK ? key_of(starter) : NULL);
    }
    const char *ancestor = map_get(&forked_from, key_of(pid));
    while (ancestor && map_add(&members, ancestor))
        ancestor = map_get(&forked_from, ancestor);
    return members;
}

void fold_family(struct trace *trace, const void *data, size_t size)
{
    struct record_reader reader = {.data = data, .size = size};
    struct map members = find_members((uint32_t)trace->run.pid, reader);
    struct buffer kept = {0};
    struct record record;
    for (size_t start = 0; record_next(&reader, &record); start = reader.offset) {
        if (!map_has(&members, key_of(record.pid)))
            continue;
        if (!kept.size)
            trace->run.started_clock_ns = record.time_ns;
        buffer_add_bytes(&kept, reader.data + start, reader.offset - start);
    }
    capture_fold_records(trace, kept.data, kept.size);
}
