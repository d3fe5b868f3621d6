#include "preload/driver/table.h"

#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#include <stdatomic.h>

/* 4 MiB of addresses, taken at first use. Only the pages that are written cost memory. */
enum {
    TABLE_ENTRIES = 1 << 18,
    LONGEST_PROBE = 64,
};

struct entry {
    _Atomic uint64_t key;
    _Atomic uint64_t value;
};

/* The finalizer of SplitMix64. */
static uint64_t scramble(uint64_t number)
{
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
    return number ^ number >> 31;
}

uint64_t table_mix(uint64_t key, uint64_t number)
{
    return scramble(scramble(key) ^ number);
}

static struct entry *table_get(void)
{
    static struct entry *_Atomic table;

    struct entry *entries = table;
    if (entries)
        return entries;
    struct entry *fresh = system_allocate(TABLE_ENTRIES * sizeof *fresh);
    if (!fresh || atomic_compare_exchange_strong(&table, &entries, fresh))
        return fresh;
    system_release(fresh, TABLE_ENTRIES * sizeof *fresh);
    return entries;
}

_Atomic uint64_t *table_entry(uint64_t key)
{
    struct entry *entries = table_get();
    uint64_t stored = key ? key : 1; /* 0 marks a free entry */
    for (size_t probe = 0; entries && probe < LONGEST_PROBE; probe++) {
        struct entry *entry = &entries[(stored + probe) % TABLE_ENTRIES];
        uint64_t found = entry->key;
        if (!found && atomic_compare_exchange_strong(&entry->key, &found, stored))
            return &entry->value;
        if (found == stored)
            return &entry->value;
    }
    driver_record_limit();
    return NULL;
}

bool table_admit(uint64_t key, uint64_t limit)
{
    _Atomic uint64_t *count = table_entry(key);
    return count && *count < limit && atomic_fetch_add(count, 1) < limit;
}

void driver_record_limit(void)
{
    static atomic_bool is_recorded;

    if (!is_recorded && !atomic_exchange(&is_recorded, true))
        record_write(RECORD_DRIVER_LIMIT, NULL, 0, NULL, 0);
}
