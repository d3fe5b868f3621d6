#pragma once

#include "trace/trace.h"

/* Adds a gap for each container that the run entered, with the command that traces inside. It
 * goes first among the gaps, since the others then only follow from it. */
void containers_note_gaps(struct trace *trace);
