#pragma once

#include "trace/trace.h"

/* Finds the programs that can install into an environment, for the commands of a fix. */
void environment_find_tools(struct trace *trace, struct environment *environment);

/* On the run's PATH, in the environment, or where its own installer puts it; or NULL. */
const char *environment_find_program(const struct trace *trace,
                                     const struct environment *environment, const char *name);
