/* Whether the GPU code in a file runs on a machine: the one judgement of doctor and inspect. */
#pragma once

#include "knowledge/compatibility.h"
#include "knowledge/machines.h"

/* The fatbins of one file that hold the same images. */
struct fatbin_group {
    string_list images; /* as fatbin_image_text writes them */
    int count;
    bool is_link_input; /* relocatable code that is kept beside what was linked from it */
};
typedef LIST(struct fatbin_group) fatbin_group_list;

/* "sm_90", "compute_90/8.4" with the PTX ISA, "sm_100/zstd" where that is how it is stored. */
const char *fatbin_image_text(struct gpu_image image, bool is_zstd);

struct gpu_binary {
    const char *path; /* real */
    const char *host; /* the CPU that it is for, as uname -m has it; NULL for GPU code alone */
    int cuda_major;   /* of the runtime that it links; 0 when that is unknown */
    fatbin_group_list fatbins;

    /* Known only in an environment. */
    const char *package;   /* the owner's record */
    const char *framework; /* the one that cannot use a GPU without it */
};
typedef LIST(struct gpu_binary) gpu_binary_list;

/* From the best to the worst. Of several faults, a run meets the last one first. */
enum gpu_fit {
    GPU_FIT_RUNS,
    GPU_FIT_JIT,
    GPU_FIT_NO_CODE,
    GPU_FIT_PTX_TOO_NEW,
    GPU_FIT_PACKED_TOO_NEW, /* the driver cannot undo its compression */
    GPU_FIT_RUNTIME_TOO_NEW,
    GPU_FIT_OTHER_HOST,
};

/* How many fatbins come to each verdict. */
struct outcomes {
    size_t fatbins[GPU_VERDICT_NONE + 1];
    size_t zstd_count;           /* of those whose chosen image is compressed so */
    struct gpu_image newest_ptx; /* among those that the driver would be asked to compile */
};

struct fitness {
    enum gpu_fit fit;
    enum gpu_verdict verdict; /* of the images alone */
    struct outcomes outcomes;
    int cuda_major;            /* that its runtime needs; 0 when that is unknown */
    const char *oldest_driver; /* that would do for it there; NULL when no limit is known */
};

struct fitness gpu_fit_judge(const struct gpu_binary *binary, const struct machine *machine);

/* "runs", "jit" or "fails". */
const char *gpu_fit_name(enum gpu_fit fit);
/* What a file that fails lacks, to follow its name: "has no code for sm_60". */
const char *fitness_words(const struct fitness *fitness, const struct machine *machine);

/* The oldest driver, by its CUDA version, that can do all the JIT; NULL when there is none. */
const char *outcomes_cuda_needed(const struct outcomes *outcomes);
void outcomes_add(struct outcomes *total, const struct outcomes *part);
