/* A page beside the records that every traced process maps. A mapping outlasts what hides the
 * folder itself, such as a new /tmp or root, so a process can still say that it lost its way. It
 * also shows in /proc/PID/maps which run a process belongs to. */
#pragma once

#include <stdint.h>

#define BEACON_FILE "beacon"

struct beacon {
    int64_t raised[2]; /* a timespec, or zeros */
    char program[1024];
};
