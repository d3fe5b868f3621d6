/* Paths with the accidents of one run taken out, so that two runs can be compared. */
#pragma once

#include "trace/trace.h"

/* Replaces the host's name, and names that look random, such as a temporary folder's, with "*". */
const char *portable_names(const struct trace *trace, const char *path);

/* Also replaces the prefix that holds the file: its environment, toolkit, project or home. */
const char *portable_path(const struct trace *trace, const char *path);

/* The same for each entry of a list such as LD_LIBRARY_PATH. */
const char *portable_path_list(const struct trace *trace, const char *list);
