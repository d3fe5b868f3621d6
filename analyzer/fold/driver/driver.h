/* Folds the records about the CUDA driver. */
#pragma once

#include "fold/record.h"
#include "trace/trace.h"

struct driver_fold;

struct driver_fold *driver_fold_create(struct trace *trace);
void driver_fold_add(struct driver_fold *fold, const struct record *record);
/* After the processes, the loads and Python's exceptions are in the trace. */
void driver_fold_finish(struct driver_fold *fold);
