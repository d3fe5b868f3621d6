/* Folds what the preload might have written. The result must make a trace that can be read. */
#include "fold/fold.h"
#include "tests/fuzz/reports.h"
#include "trace/format.h"

static void fuzz_input(const uint8_t *data, size_t size)
{
    struct trace *trace = NEW(struct trace);
    list_push(&trace->run.command, "program");
    capture_fold_records(trace, data, size);

    struct buffer file = trace_encode(trace);
    const char *problem;
    const struct trace *saved = trace_decode(file.data, file.size, &problem);
    require(saved && saved->loads.count == trace->loads.count);
    print_every_report(saved, size);
}
