#include "capture/fold.h"

/* Lets the launcher link until fold.c lands. */
__attribute__((weak)) void capture_fold_records(struct trace *trace, const void *data, size_t size)
{
    (void)data;
    trace_add_gap(trace, GAP_OTHER, "%zu bytes of records were not folded", size);
}
