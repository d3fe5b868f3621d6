/* The report of a run, or of a job that left a trace for each rank. */
#pragma once

#include "output/output.h"

/* Diagnoses `trace` and prints its report. The report ends with trace->source, if that is set. */
void report_print(const struct trace *trace, const struct output_options *options, FILE *stream);

/* A report of many traces that holds only one at a time. */
struct merged_report *merged_report_create(const struct output_options *options, FILE *stream);

/* Neither the trace nor the current pool need outlive these two calls. */
void merged_report_add(struct merged_report *merged, const struct trace *trace);
void merged_report_add_unread(struct merged_report *merged, const char *problem);

/* Ends the adding, and names the trace whose story the report is to tell: NULL if none was added.
 */
const char *merged_report_choose(struct merged_report *merged);
void merged_report_print(struct merged_report *merged, const struct trace *chosen);
