/* A GPU and its driver, as a user names them. */
#pragma once

#include "base/list.h"

struct machine {
    const char *gpu;  /* "H100", or else the same as `arch`; NULL when only the driver was named */
    const char *arch; /* "sm_90" */
    const char *host; /* "aarch64", for a GPU that comes with such a CPU */
    const char *driver;      /* "535" or "535.104.05"; NULL for a CUDA outside the table */
    const char *driver_cuda; /* its highest CUDA; NULL when that is later than any known */
    bool driver_assumed;     /* none was named, so it is the newest that supports the GPU */
};
typedef LIST(struct machine) machine_list;

/* These three return what is wrong, as a clause for the user, or NULL. */

/* By a name, Slurm's "gpu:a100:4", "sm_90" or "9.0". Assumes the driver. */
const char *machine_set_gpu(struct machine *machine, const char *text);
/* By a branch, a release, or a CUDA version. */
const char *machine_set_driver(struct machine *machine, const char *text);
/* Why that driver does not know that GPU. */
const char *machine_why_impossible(const struct machine *machine);

/* "driver 535", "a driver for CUDA 14.0" or "the newest driver". */
const char *machine_driver_label(const struct machine *machine);
/* "H100 with driver 535". */
const char *machine_label(const struct machine *machine);
