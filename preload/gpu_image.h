/* Describes GPU code from its headers. Shared by the preload and the analyzer, so it needs no
 * libc, allocates nothing, and reads nothing outside the bytes that it is given. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values are those of a fatbin entry. */
enum gpu_image_kind {
    GPU_IMAGE_OTHER = 0,
    GPU_IMAGE_PTX = 1,
    GPU_IMAGE_SASS = 2,
    GPU_IMAGE_LTO = 8,
};

/* In the order that a driver prefers them. */
enum gpu_variant {
    GPU_VARIANT_PORTABLE,
    GPU_VARIANT_FAMILY, /* sm_100f */
    GPU_VARIANT_EXACT,  /* sm_90a */
};

/* Fixed sizes and no padding, so that a record can hold it. */
struct gpu_image {
    uint16_t kind;    /* enum gpu_image_kind */
    uint16_t variant; /* enum gpu_variant */
    uint32_t sm;
    uint16_t isa_major, isa_minor; /* of PTX; 0 when unknown */
};

/* A little-endian number at any alignment; 0 when it is not all inside the `size` bytes. */
static inline uint64_t bytes_number(const void *data, size_t size, uint64_t offset, size_t width)
{
    if (offset > size || width > size - offset)
        return 0;
    const unsigned char *bytes = (const unsigned char *)data + offset;
    uint64_t number = 0;
    while (width-- > 0)
        number = number << 8 | bytes[width];
    return number;
}

#define BYTES_FIELD(data, size, offset, type, field) \
    bytes_number(data, size, (offset) + offsetof(type, field), sizeof(((type *)0)->field))

/* The flags are in LLVM's BinaryFormat/ELF.h. The rest was read off ptxas's output. */
enum {
    CUBIN_NEW_ABI = 8,
    CUBIN_OLD_FLAG_EXACT = 0x800,
    CUBIN_NEW_FLAG_EXACT = 0x8,
    CUBIN_SECTION_COMPAT = SHT_LOPROC + 0x86, /* .nv.compat */
    CUBIN_FORMAT_SIZED = 4,
    CUBIN_ATTRIBUTE_EXACT = 9,
};

/* Unless its format is "sized", `value` is all of an attribute; else that many bytes follow. */
struct cubin_attribute {
    uint8_t format;
    uint8_t name;
    uint16_t value;
};

static inline bool cubin_attributes_say_exact(const void *data, size_t end, uint64_t at)
{
    for (; at < end; at += sizeof(struct cubin_attribute)) {
        uint64_t value = BYTES_FIELD(data, end, at, struct cubin_attribute, value);
        if (BYTES_FIELD(data, end, at, struct cubin_attribute, name) == CUBIN_ATTRIBUTE_EXACT)
            return value != 0;
        if (BYTES_FIELD(data, end, at, struct cubin_attribute, format) == CUBIN_FORMAT_SIZED)
            at += value;
    }
    return false;
}

/* From CUDA 13 on, only a section tells sm_90a from sm_90. */
static inline bool cubin_sections_say_exact(const void *data, size_t size)
{
    uint64_t at = BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_shoff);
    uint64_t count = BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_shnum);
    for (; count > 0 && at < size; count--, at += sizeof(Elf64_Shdr)) {
        if (BYTES_FIELD(data, size, at, Elf64_Shdr, sh_type) != CUBIN_SECTION_COMPAT)
            continue;
        uint64_t start = BYTES_FIELD(data, size, at, Elf64_Shdr, sh_offset);
        uint64_t length = BYTES_FIELD(data, size, at, Elf64_Shdr, sh_size);
        return start < size && length <= size - start &&
               cubin_attributes_say_exact(data, start + length, start);
    }
    return false;
}

static inline bool cubin_has_header(const void *data, size_t size)
{
    const unsigned char *ident = data;
    return size >= sizeof(Elf64_Ehdr) && ident[EI_MAG0] == ELFMAG0 && ident[EI_MAG1] == ELFMAG1 &&
           ident[EI_MAG2] == ELFMAG2 && ident[EI_MAG3] == ELFMAG3 &&
           ident[EI_CLASS] == ELFCLASS64 &&
           BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_machine) == EM_CUDA;
}

/* The size of a cubin as its ELF header gives it: a cubin ends with its header tables. */
static inline uint64_t cubin_declared_size(const void *data, size_t size)
{
    uint64_t sections = BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_shoff) +
                        BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_shnum) * sizeof(Elf64_Shdr);
    uint64_t segments = BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_phoff) +
                        BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_phnum) * sizeof(Elf64_Phdr);
    return sections > segments ? sections : segments;
}

/* False when the bytes are no cubin. A bare cubin does not record an `f` suffix. */
static inline bool cubin_describe(const void *data, size_t size, struct gpu_image *image)
{
    if (!cubin_has_header(data, size))
        return false;
    uint64_t flags = BYTES_FIELD(data, size, 0, Elf64_Ehdr, e_flags);
    bool is_new = ((const unsigned char *)data)[EI_ABIVERSION] >= CUBIN_NEW_ABI;
    bool is_exact = is_new ? (flags & CUBIN_NEW_FLAG_EXACT) || cubin_sections_say_exact(data, size)
                           : (flags & CUBIN_OLD_FLAG_EXACT) != 0;
    *image = (struct gpu_image){.kind = GPU_IMAGE_SASS,
                                .variant = is_exact ? GPU_VARIANT_EXACT : GPU_VARIANT_PORTABLE,
                                .sm = (uint8_t)(is_new ? flags >> 8 : flags)};
    return true;
}

/* Text that ends at its size or at a NUL, whichever comes first. */
struct ptx_cursor {
    const char *at;
    size_t left;
};

static inline bool ptx_is_over(const struct ptx_cursor *cursor)
{
    return cursor->left == 0 || *cursor->at == '\0';
}

static inline void ptx_advance(struct ptx_cursor *cursor, size_t length)
{
    cursor->at += length;
    cursor->left -= length;
}

static inline bool ptx_take(struct ptx_cursor *cursor, const char *word)
{
    size_t length = 0;
    for (; word[length]; length++)
        if (length == cursor->left || cursor->at[length] != word[length])
            return false;
    ptx_advance(cursor, length);
    return true;
}

static inline void ptx_skip_past(struct ptx_cursor *cursor, const char *end)
{
    while (!ptx_is_over(cursor) && !ptx_take(cursor, end))
        ptx_advance(cursor, 1);
}

static inline void ptx_skip_blanks(struct ptx_cursor *cursor)
{
    while (!ptx_is_over(cursor)) {
        if (ptx_take(cursor, "//"))
            ptx_skip_past(cursor, "\n");
        else if (ptx_take(cursor, "/*"))
            ptx_skip_past(cursor, "*/");
        else if (*cursor->at == ' ' || (*cursor->at >= '\t' && *cursor->at <= '\r'))
            ptx_advance(cursor, 1);
        else
            return;
    }
}

/* Takes `word` and the blanks and comments around it. */
static inline bool ptx_take_directive(struct ptx_cursor *cursor, const char *word)
{
    ptx_skip_blanks(cursor);
    if (!ptx_take(cursor, word))
        return false;
    ptx_skip_blanks(cursor);
    return true;
}

static inline bool ptx_take_number(struct ptx_cursor *cursor, uint16_t *number)
{
    int digits = 0;
    for (*number = 0; !ptx_is_over(cursor) && *cursor->at >= '0' && *cursor->at <= '9'; digits++) {
        *number = (uint16_t)(*number * 10 + (*cursor->at - '0'));
        ptx_advance(cursor, 1);
    }
    return digits > 0 && digits <= 4;
}

/* Takes "90", "90a" or "100f". */
static inline bool ptx_take_architecture(struct ptx_cursor *cursor, struct gpu_image *image)
{
    uint16_t sm;
    if (!ptx_take_number(cursor, &sm))
        return false;
    image->sm = sm;
    image->variant = ptx_take(cursor, "a")   ? GPU_VARIANT_EXACT
                     : ptx_take(cursor, "f") ? GPU_VARIANT_FAMILY
                                             : GPU_VARIANT_PORTABLE;
    return true;
}

/* False when the text is not PTX, which must open with .version and .target. Reads in order, and
 * no further than those. */
static inline bool ptx_describe(const void *data, size_t size, struct gpu_image *image)
{
    struct ptx_cursor cursor = {data, size};
    *image = (struct gpu_image){.kind = GPU_IMAGE_PTX};
    ptx_take(&cursor, "\xEF\xBB\xBF");
    return ptx_take_directive(&cursor, ".version") && ptx_take_number(&cursor, &image->isa_major) &&
           ptx_take(&cursor, ".") && ptx_take_number(&cursor, &image->isa_minor) &&
           ptx_take_directive(&cursor, ".target") &&
           (ptx_take(&cursor, "sm_") || ptx_take(&cursor, "compute_")) &&
           ptx_take_architecture(&cursor, image);
}
