/* Asks a system tool, such as rpm or nvidia-smi, a question. */
#pragma once

#include <stddef.h>

/* Runs `arguments` (NULL-terminated, found on PATH) with no input and no stderr, and returns what
 * it printed. NULL when it cannot start or takes too long. `status` may be NULL. */
const char *subprocess_output(const char *const *arguments, int timeout_ms, int *status);
