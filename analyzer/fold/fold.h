#pragma once

#include "trace/trace.h"

/* Adds what the preload recorded to `trace`, whose `run` is filled in. The records may be torn. */
void capture_fold_records(struct trace *trace, const void *data, size_t size);
