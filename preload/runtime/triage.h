/* Once the records are crowded, what is left is kept for failures and CUDA. A process that starts
 * then holds its records in memory, and writes them all when it first has such news: a trace with
 * parts of a process would show failures that never happened. A process that has written a great
 * deal holds each dlopen in the same way. */
#pragma once

#include "preload/record.h"

#include <stdbool.h>

typedef void triage_sender(const void *record, size_t size);

/* Sends the whole record at `record`, now or later or never. */
void triage_route(const unsigned char *record, bool crowded, triage_sender *send);
