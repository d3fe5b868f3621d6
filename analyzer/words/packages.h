/* Packages and frameworks in words. */
#pragma once

#include "graph/needs.h"

/* "torch 2.5.1". */
const char *framework_label(const struct framework *framework);

/* "a CPU build", "a CUDA 12.4 build". */
const char *framework_flavor(const struct framework *framework);

/* "pip", "uv", "conda", "dpkg"; NULL when it has none. */
const char *package_installer_name(const struct package *package);

/* "torchvision 0.19.1", without "+cu124". */
const char *package_label(const struct package *package);

/* "2.4.1", "1.21 or later", ">=1.21,<2". */
const char *need_wording(const struct need *need);
/* "vllm 0.5.0 needs torch 2.3.0, and you have 2.4.1." */
const char *need_sentence(const struct need *need);

/* With installers: "pip's torch 2.5.1 requires nvidia-nccl-cu12==2.21.5, but ... is installed." */
const char *need_in_full(const struct need *need);

/* "built for CUDA 11.8", "a CPU build"; NULL when unknown. */
const char *framework_build_words(const struct framework *framework);
