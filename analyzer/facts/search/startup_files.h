/* Finds the line of a shell's start-up file, or of an activation script, that sets an entry. */
#pragma once

#include "trace/trace.h"

/* Fills `set_in` and `set_at_line` when a file names the first of the replay's entries. */
void startup_files_locate(const struct trace *trace, const struct process *process,
                          struct replay *replay);
