/* A closer look at the packages that something went wrong in. A healthy run has none. */
#pragma once

#include "trace/trace.h"

void suspects_examine(struct trace *trace);
