#pragma once

#include "trace/trace.h"

/* Adds the interpreters that no audit hook could report, those of a snapshot and those older than
 * 3.8, with the packages whose libraries they loaded. */
void infer_pythons(struct trace *trace);
