#pragma once

#include "formats/elf/elf.h"
#include "trace/trace.h"

/* Sets the version, and its source, of a file whose component and owner are known. */
void version_describe(struct trace *trace, struct file *file, const struct elf_file *elf);
