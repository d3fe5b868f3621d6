#pragma once

#include "trace/trace.h"

/* Adds all that rules and renderers will need from the disk. */
void facts_gather(struct trace *trace);
