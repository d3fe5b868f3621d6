/* Keeps the default folder within its limits. */
#pragma once

#include <stdint.h>

#define HEX_DIGIT "[0-9a-f]"
/* Only files that cudatrace named are pruned. */
#define PRUNABLE_NAME                                                                        \
    "*-[0-9]*-[0-9]*-" HEX_DIGIT HEX_DIGIT HEX_DIGIT HEX_DIGIT HEX_DIGIT HEX_DIGIT HEX_DIGIT \
        HEX_DIGIT ".trace"

/* Removes the oldest traces that are past the limits. The path calls that it spends are in step
 * with the number of traces `added`, so a backlog is worked off over many runs. */
void prune_directory(const char *directory, int64_t added);
