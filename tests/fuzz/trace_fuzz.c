/* Reads a trace, as plain JSON Lines or compressed, and reports on whatever it held. */
#include "tests/fuzz/reports.h"
#include "trace/format.h"

static void fuzz_input(const uint8_t *data, size_t size)
{
    const char *problem = NULL;
    const struct trace *trace = trace_decode(data, size, &problem);
    require(trace || problem);
    if (trace)
        print_every_report(trace, size);
}
