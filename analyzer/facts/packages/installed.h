/* Fills the graph: every package that the run's interpreters could import. It runs no Python. */
#pragma once

#include "trace/trace.h"

void installed_gather(struct trace *trace);
