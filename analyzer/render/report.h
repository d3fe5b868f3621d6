/* The report of a run. */
#pragma once

#include "render/output.h"

/* Diagnoses `trace` and prints its report. The report ends with trace->source, if that is set. */
void report_print(const struct trace *trace, const struct output_options *options, FILE *stream);
