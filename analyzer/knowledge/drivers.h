/* Which CUDA each NVIDIA driver supports. A `driver` is a branch, "535", or a release of one,
 * "535.104.05". */
#pragma once

#include <stdbool.h>

/* Its driver is the first that unpacks zstd. From nvcc's manual, at --compress-mode. */
#define FIRST_CUDA_WITH_ZSTD "12.4"

/* The highest CUDA that it supports, "12.2"; NULL for a branch before or after the table. */
const char *driver_highest_cuda(const char *driver);
/* The newest CUDA major that it is known to start, which a later driver starts too; 0 for none. */
long driver_cuda_major(const char *driver);
/* Whether it is `floor` or later. A bare branch stands for its last release. */
bool driver_is_at_least(const char *driver, const char *floor);

/* The branch that came with a CUDA release, "535" for "12.2"; NULL outside the table. */
const char *driver_branch_for_cuda(const char *cuda);
/* The oldest that starts a runtime of that major, "525.60.13" for 12; NULL outside the table. */
const char *driver_floor_for_major(long cuda_major);
/* The first and the last branch in the table. */
const char *driver_oldest_branch(void);
const char *driver_newest_branch(void);
