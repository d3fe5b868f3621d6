/* The traced process itself: its command line and its environment. */
#pragma once

#include <stdbool.h>

/* Starts the writer and records the process. False when no cudatrace is watching. */
bool process_start(char *const *environment, bool audited);

/* The command line as the kernel has it. The list ends in NULL. */
const char *const *process_arguments(void);

/* The environment as it is now, or NULL while libc has not set it up. */
char *const *process_environment(void);

/* NULL when `name` is unset, or `environment` is NULL. */
const char *environment_get(char *const *environment, const char *name);
