/* The machine and the user that a run happens under. */
#pragma once

#include "trace/run.h"

/* Fills in the tracer's version, the host, the user, the system and the starting time. */
void host_describe(struct run *run);

/* The version of the glibc that `program` runs on, or the system's when it is a script, static or
 * NULL. NULL when that is not glibc. This program's own is linked in, and says nothing. */
const char *host_glibc_version(const char *program);
