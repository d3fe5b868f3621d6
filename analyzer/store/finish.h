/* Turns a run and its spool into a whole trace. Until then the trace's file names the spool. */
#pragma once

#include "trace/trace.h"

/* For a program that has ended. Clears `run.spool`; the caller removes the spool once saved. */
void finish_ended(struct trace *trace);

/* Saves what a program that is still running has recorded so far. */
void finish_checkpoint(const struct trace *pending);

/* For a stored trace whose launcher was killed, or is still waiting. */
void finish_abandoned(struct trace *trace, bool may_save);
