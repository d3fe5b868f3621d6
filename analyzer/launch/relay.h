/* Stands in for the program while it runs: signals go on to it, and its stops show here. */
#pragma once

#include <sys/types.h>

#include "launch/group.h"
#include "launch/witness.h"

struct relay {
    pid_t program;
    struct group group;
    struct witnesses witnesses;
    /* Called once, in a process of its own, if the program lingers after SIGTERM or SIGHUP:
     * SIGKILL for the whole job comes next. */
    void (*on_lingering)(const void *context);
    const void *context;
};

/* Returns the program's wait status. Call with every signal blocked. */
int relay_until_exit(struct relay *relay);

/* Afterwards, lets Ctrl-C and the progress timer through again. Signals that were meant for the
 * program are dropped; others stay blocked, so that a job told to end still gets its trace. */
void relay_release_signals(void);

/* Takes the default action of a signal, whatever this process had set for it. */
void relay_raise(int signal_number);
