/* Which code runs on which GPU, and which image of a fatbin the driver would take. GPUs and
 * versions newer than the tables follow the rules of the newest that they know. */
#pragma once

#include "preload/gpu_image.h"

struct gpu_target {
    unsigned sm;
    const char *driver_cuda; /* the driver's highest CUDA, "12.4"; NULL: new enough */
    bool force_jit;          /* CUDA_FORCE_PTX_JIT: SASS is ignored */
};

/* From the best to the worst. */
enum gpu_verdict {
    GPU_VERDICT_SASS,
    GPU_VERDICT_JIT,
    GPU_VERDICT_PTX_TOO_NEW, /* error 222 */
    GPU_VERDICT_NONE,        /* error 209 */
};

struct gpu_choice {
    enum gpu_verdict verdict;
    struct gpu_image image; /* the one chosen; of PTX that is too new, the oldest; else zeroed */
};

#define GPU_CHOICE_NONE ((struct gpu_choice){.verdict = GPU_VERDICT_NONE})

/* The choice among the images of one fatbin. PTX of an unknown ISA version is never too new. */
struct gpu_choice gpu_choose(const struct gpu_image *images, size_t count,
                             const struct gpu_target *target);
/* The same, an image at a time, starting from GPU_CHOICE_NONE. */
void gpu_choice_offer(struct gpu_choice *choice, struct gpu_image image,
                      const struct gpu_target *target);

/* "sass", "jit", "ptx_too_new" or "none". */
const char *gpu_verdict_name(enum gpu_verdict verdict);

/* The first CUDA whose driver compiles that PTX ISA, "12.4" for 8.4; NULL for an unknown ISA. */
const char *ptx_isa_cuda_version(unsigned major, unsigned minor);
/* As strcmp, by the ISA versions of two PTX images. */
int ptx_isa_compare(struct gpu_image left, struct gpu_image right);
