/* What one file holds, and what a GPU would do with it. */
#pragma once

#include "formats/gpu_code.h"
#include "knowledge/compatibility.h"

enum {
    /* Several times what NVIDIA has ever defined. More means that the file is corrupt. */
    IMAGE_NAME_LIMIT = 512
};

/* The images of one name. */
struct image_tally {
    struct gpu_image image; /* of PTX, with the newest ISA version among them */
    size_t count;
    uint64_t stored_size;
};
typedef LIST(struct image_tally) image_tally_list;

/* How many fatbins come to each verdict. */
struct outcomes {
    size_t fatbins[GPU_VERDICT_NONE + 1];
    struct gpu_image newest_ptx; /* among those that the driver would be asked to compile */
};

struct inventory {
    const char *path;
    enum gpu_file_kind kind;
    const char *damage;
    image_tally_list tallies; /* as gpu_image_compare sorts them */
    size_t fatbin_count;
    bool has_functions; /* as against placeholders alone */
    uint64_t stored_size;
    uint64_t unpacked_size;   /* what extracting would write */
    struct outcomes outcomes; /* zeroed without a target */
};
typedef LIST(struct inventory) inventory_list;

/* `target` may be NULL. The path is left for the caller to fill. */
struct inventory *inventory_take(const struct elf_file *file, const struct gpu_target *target);
/* Into the current pool. */
struct inventory *inventory_copy(const struct inventory *inventory);

/* The worst verdict of the fatbins that hold code for the GPU; "none" when no fatbin does. */
enum gpu_verdict outcomes_verdict(const struct outcomes *outcomes);
/* The oldest driver, by its CUDA version, that can do all the JIT; NULL when there is none. */
const char *outcomes_cuda_needed(const struct outcomes *outcomes);
void outcomes_add(struct outcomes *total, const struct outcomes *part);
