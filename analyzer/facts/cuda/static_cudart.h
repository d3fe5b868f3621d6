#pragma once

#include "formats/elf/elf.h"
#include "trace/files.h"

/* Notes whether libcudart_static.a was linked into a file, stripped or not, and which release. */
void static_cudart_describe(struct file *file, const struct elf_file *elf);
