/* Reads the preload's records, stepping over whatever is torn or corrupt. */
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "base/map.h"
#include "preload/record.h"

struct record {
    unsigned type;
    uint32_t pid;
    uint32_t thread;
    uint64_t image;
    int process;     /* its id in the trace */
    int64_t time_ns; /* from the start of the run */
    /* The body and the list last until the next record; the strings are in the pool. */
    const void *body;
    size_t body_size;
    string_list strings;
};

struct record_reader {
    const unsigned char *data;
    size_t size;
    int64_t started_clock_ns;

    size_t offset;
    size_t skipped_bytes;
    size_t wasted_bytes; /* checked in vain */
    struct map strings;  /* each is kept once: processes mostly name the same files */
    string_list list;
};

/* Fills in all but `process`. False at the end. */
bool record_next(struct record_reader *reader, struct record *record);

/* Copies the body. What an older build did not write is zero. */
void record_body(const struct record *record, void *body, size_t size);
/* NULL when it is empty or absent. */
const char *record_string(const struct record *record, size_t index);
string_list record_strings_from(const struct record *record, size_t first);
