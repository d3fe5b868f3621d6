#include "capture/fold_driver.h"

struct driver_fold *driver_fold_create(struct trace *trace)
{
    (void)trace;
    return NULL;
}

void driver_fold_add(struct driver_fold *fold, const struct record *record)
{
    (void)fold;
    (void)record;
}

void driver_fold_finish(struct driver_fold *fold)
{
    (void)fold;
}
