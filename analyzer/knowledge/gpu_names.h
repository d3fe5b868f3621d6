/* GPUs by the names that people, nvidia-smi and Slurm give them. */
#pragma once

#include "base/list.h"

struct gpu_model {
    const char *name; /* "RTX 4090" */
    unsigned sm;
    bool has_arm_host; /* it is sold only as one part with an aarch64 CPU */
};
typedef LIST(const struct gpu_model) gpu_model_list;

/* What a name may mean: one model, several of different architectures, or none. Letter case,
 * punctuation and words such as "NVIDIA" or "80GB" make no difference. */
gpu_model_list gpu_models_named(const char *name);

/* The few that a name with no meaning is most likely a slip for. */
string_list gpu_names_near(const char *name);
