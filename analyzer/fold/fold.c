#include "fold/fold.h"

#include "fold/driver/driver.h"
#include "fold/state.h"

void capture_fold_records(struct trace *trace, const void *data, size_t size)
{
    struct record_reader reader = {
        .data = data, .size = size, .started_clock_ns = trace->run.started_clock_ns};
    struct fold fold = {.trace = trace};
    struct driver_fold *driver = driver_fold_create(trace);

    struct record record;
    while (record_next(&reader, &record)) {
        struct fold_process *owner = fold_process(&fold, &record);
        if (!owner)
            continue;
        record.process = owner->process->id;
        if (record.type >= RECORD_DRIVER_FIRST)
            driver_fold_add(driver, &record);
        else if (record.type >= RECORD_PYTHON)
            fold_python(&fold, owner, &record);
        else
            fold_loader_record(&fold, owner, &record);
    }
    fold_processes_finish(&fold);
    fold_loads_finish(&fold);
    driver_fold_finish(driver);
    if (reader.skipped_bytes)
        trace_add_gap(trace, GAP_RECORDS_LOST, "%zu bytes of records were torn or damaged",
                      reader.skipped_bytes);
    if (size > RECORDS_FILE_CROWDED)
        trace_add_gap(trace, GAP_RECORDS_LOST,
                      "after %d MiB of records, only processes that used CUDA, failed to load a "
                      "library or raised an error were kept",
                      RECORDS_FILE_CROWDED >> 20);
}
