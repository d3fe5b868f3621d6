/* Finds the GPU images in a file, from their headers alone. */
#pragma once

#include "formats/elf/elf.h"
#include "preload/fatbin.h"

enum gpu_file_kind {
    GPU_FILE_OTHER,
    GPU_FILE_HOST_CODE, /* a library, a program or an object */
    GPU_FILE_ARCHIVE,
    GPU_FILE_FATBIN,
    GPU_FILE_CUBIN,
    GPU_FILE_PTX,
};

/* A bare cubin or PTX text is given as a fatbin of one image. */
struct gpu_code_visitor {
    /* SASS, PTX or LTO IR. The payload lasts as long as the file is open. */
    void (*image)(void *context, const struct fatbin_entry *entry);
    /* After the images of each fatbin that has some; may be NULL. `is_link_input`: relocatable
     * code that a linked file keeps beside what was linked from it. */
    void (*fatbin_end)(void *context, bool is_link_input);
    void *context;
};

struct gpu_code_scan {
    enum gpu_file_kind kind;
    const char *damage; /* the first thing found wrong, as "truncated: ..."; NULL for nothing */
};

/* `file` need not be ELF. Whatever is whole in a damaged file is still visited. */
struct gpu_code_scan gpu_code_scan(const struct elf_file *file,
                                   const struct gpu_code_visitor *visitor);
