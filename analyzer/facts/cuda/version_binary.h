/* Versions read from a library's own bytes, which no copy or overwrite can falsify. */
#pragma once

#include "formats/elf/elf.h"

/* NULL for a component that does not tell, and wherever the answer is in doubt. */
const char *binary_version(const struct elf_file *elf, const char *component);
const char *binary_version_at(const char *path, const char *component);

/* Major and minor of a CUDA runtime that is linked into the file, or NULL. */
const char *binary_static_cudart_version(const struct elf_file *elf);
