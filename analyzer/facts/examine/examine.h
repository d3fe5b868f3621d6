/* For doctor: reads the binaries of a whole environment, without loading any. */
#pragma once

#include "trace/trace.h"

/* A step of facts_gather. The packages and the frameworks must have been read. */
void examine_gather(struct trace *trace);
