#pragma once

#include "trace/trace.h"

/* Finds the programs that can install into an environment, for the commands of a fix. */
void environment_find_tools(struct trace *trace, struct environment *environment);
