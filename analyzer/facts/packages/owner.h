/* Which package installed a file. */
#pragma once

#include "trace/trace.h"

/* The package that installed any file, a Python source too, added to the trace; or NULL. */
struct package *owner_of_path(struct trace *trace, const char *path);

/* That package's record, or NULL. */
const char *owner_record_of(struct trace *trace, const char *path);

/* Fills in a file's origin, owner, claims, environment and toolkit. */
void owner_describe(struct trace *trace, struct file *file);
