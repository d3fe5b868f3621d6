/* Processes of a run that live on after its command, such as a daemon. They are looked for in
 * /proc: adopting them would change the parent that they see, and many wait for that to be 1. */
#pragma once

#include "trace/trace.h"

struct survivor {
    int pid; /* 0 when there is none */
    const char *executable;
};

/* Gives them `patience_ms` to end. */
struct survivor survivors_await(const struct run *run, int patience_ms);
