/* Adds files to the trace with what the disk says of them. */
#pragma once

#include "trace/trace.h"

/* The trace's record of any path, links resolved, with its ELF facts, component, owner and
 * version. Each file is read once. For a path that does not exist the state says so. */
struct file *describe_file(struct trace *trace, const char *path);

/* The programs that ran and the files that they loaded. Where the disk no longer has the file that
 * was loaded, the record keeps only what the run saw. */
void describe_loaded_files(struct trace *trace);
