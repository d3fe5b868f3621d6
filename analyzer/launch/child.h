/* The process that becomes the traced program. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int gate;
};

/* Forks a child that waits for `child_start`, and ends with this process. From here on this
 * process has every signal blocked, while the child keeps the mask and dispositions it had. */
struct child child_prepare(char **command, char **environment, bool silent);

/* Lets it execute the command. Returns 0, or the errno of the failed exec. */
int child_start(struct child *child);
