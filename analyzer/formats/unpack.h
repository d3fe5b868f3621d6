/* Decompresses an image. */
#pragma once

#include "formats/gpu_code.h"

/* The most that unpack_image would give: 0 for an image that it refuses unread. */
uint64_t unpack_size(const struct fatbin_entry *entry);

/* The cubin, or the PTX text without its NUL. When that fails, there is no data and `error` says
 * why. The bytes are the entry's own, or come from the pool. */
struct elf_bytes unpack_image(const struct fatbin_entry *entry, const char **error);

/* True for the image without any function that nvcc leaves for a file of host code alone. */
bool unpack_is_placeholder(const struct fatbin_entry *entry);
