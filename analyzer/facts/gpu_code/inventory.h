/* The GPU code that one file holds. */
#pragma once

#include "formats/gpu_code.h"
#include "knowledge/gpu_fit.h"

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

struct code_inventory {
    struct gpu_binary binary;
    enum gpu_file_kind kind;
    const char *damage;
    image_tally_list tallies; /* as gpu_image_compare sorts them */
    size_t fatbin_count;
    bool has_functions; /* as against placeholders alone */
    uint64_t stored_size;
    uint64_t unpacked_size; /* what extracting would write */
    struct fitness fitness; /* for the survey's machine; zeroed without one */
};
typedef LIST(struct code_inventory) code_inventory_list;

/* The path is left for the caller to fill. */
struct code_inventory *inventory_take(const struct elf_file *file);
/* Into the current pool. */
struct code_inventory *inventory_copy(const struct code_inventory *inventory);
