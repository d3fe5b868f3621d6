#pragma once

#include "trace/trace.h"

/* Adds a gap for each part of the job that is known to have left no records. */
void coverage_note_gaps(struct trace *trace);
