/* What the driver hooks remember: numbers by key, with no lock and no system call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where the key of each kind of entry starts from. */
enum table_topic {
    TOPIC_HANDLE = 1,
    TOPIC_DRIVER,
    TOPIC_CALL_SITE,
    TOPIC_CALLER,
    TOPIC_INIT,
    TOPIC_CODE,
    TOPIC_RESULT,
    TOPIC_REGISTRATION,
    TOPIC_COMPILER,
};

/* Folds `number` into `key`. */
uint64_t table_mix(uint64_t key, uint64_t number);

/* The key's value, at first 0. NULL when there is no room, which the trace then says. */
_Atomic uint64_t *table_entry(uint64_t key);

/* True for the first `limit` calls with that key. */
bool table_admit(uint64_t key, uint64_t limit);

/* Says, once, that calls are being left out. */
void driver_record_limit(void);
