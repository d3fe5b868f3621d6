#pragma once

#include "tests/fuzz/fuzz.h"
#include "views/report/report.h"

/* Which also runs every rule. */
static inline void print_every_report(const struct trace *trace, size_t input_size)
{
    for (enum output_format format = FORMAT_TEXT; format <= FORMAT_HTML; format++) {
        /* The size chooses -v and --redact, which is quicker than trying all four ways. */
        struct output_options options = {format, .verbose = input_size & 1,
                                         .redact = input_size & 2};
        report_print(trace, &options, discarding_stream());
    }
}
