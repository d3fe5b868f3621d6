/* How children end, as their parents learn it. */
#pragma once

#include "preload/loader/calls.h"

/* What the working copy of the tracer is told: a pid, and a status as waitpid gives it. */
typedef void wait_witness(int pid, int status);

/* Whether `real` is a library's own function or variable, and not libc's. */
bool waits_is_namesake(enum call call, void *real);

/* NULL for a namesake, which may take other arguments. */
wait_witness *waits_witness(enum call call, void *real);

/* Makes the call, and gives its result. This runs in the copy whose stub was called: a thread can
 * be cancelled here, and not every unwinder knows of an auditor's frames. */
int waits_call(enum call call, void *real, void *const *arguments, wait_witness *witness);
