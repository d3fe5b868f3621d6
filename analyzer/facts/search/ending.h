/* Failures that end a process and leave no failed load of their own: a program that never started,
 * and a call to a function that no library has. */
#pragma once

#include "facts/search/history.h"

/* Without an auditor, a command that the loader refuses leaves no record at all. This adds its
 * process, when the run failed and the model finds why. */
void ending_add_unstarted_command(struct search_model *model);

/* Whether the loader may have ended it. */
bool ending_is_suspect(const struct trace *trace, const struct process *process);

/* Gives the diagnosis to the process's first failed load, or to a new one. */
void ending_explain(const struct history *history, struct image *image);
