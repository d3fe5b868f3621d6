/* The frameworks and CUDA packages of a run's Python environments. */
#pragma once

#include "trace/trace.h"

/* Needs the environments and the loaded files. */
void frameworks_gather(struct trace *trace);
