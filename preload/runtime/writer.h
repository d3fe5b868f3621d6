/* Appends records for every cudatrace that is watching. Safe on any thread, in a signal handler
 * and after fork. It never fails: a record that cannot be written marks the trace incomplete. */
#pragma once

#include "preload/record.h"

#include <stdbool.h>

/* `folders` is the value of RECORDS_VARIABLE. False when there is nowhere to write. */
bool writer_start(const char *folders);
/* What writer_start was given, or "". */
const char *writer_folders(void);

/* A NULL among the strings is written as "". */
void record_write(unsigned type, const void *body, size_t body_size, const char *const *strings,
                  size_t string_count);

/* Stands for the last two arguments of record_write. */
#define RECORD_STRINGS(...) \
    (const char *const[]){__VA_ARGS__}, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)
