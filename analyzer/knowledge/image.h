/* The names of GPU images. Nothing in this folder touches the disk, so rules may use it. */
#pragma once

#include "preload/gpu_image.h"

/* "sm_90a", "compute_120f" or "lto_80"; NULL for an image of another kind. */
const char *gpu_image_name(struct gpu_image image);
/* The reverse. A name carries no ISA version, which is left unknown. */
bool gpu_image_parse(const char *name, struct gpu_image *image);
/* SASS, then PTX, then LTO IR; each by number, then suffix. The ISA version does not count. */
int gpu_image_compare(struct gpu_image left, struct gpu_image right);

/* A GPU's number from "sm_90", "sm_90a", "sm90", "90" or "9.0"; 0 for anything else. */
unsigned gpu_arch_parse(const char *text);
