/* Reads ELF objects: their layout from the file, their symbols from memory. Asking the loader
 * instead would erase the error that the program is about to read. */
#pragma once

#include <elf.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__)
#define NATIVE_MACHINE EM_X86_64
#define RELOCATION_JUMP_SLOT R_X86_64_JUMP_SLOT
#define RELOCATION_GLOB_DAT R_X86_64_GLOB_DAT
#define RELOCATION_ABSOLUTE R_X86_64_64
#define RELOCATION_STATIC_TLS R_X86_64_TPOFF64
#define RELOCATION_TLS_DESCRIPTOR R_X86_64_TLSDESC
#elif defined(__aarch64__)
#define NATIVE_MACHINE EM_AARCH64
#define RELOCATION_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define RELOCATION_GLOB_DAT R_AARCH64_GLOB_DAT
#define RELOCATION_ABSOLUTE R_AARCH64_ABS64
#define RELOCATION_STATIC_TLS R_AARCH64_TLS_TPREL
#define RELOCATION_TLS_DESCRIPTOR R_AARCH64_TLSDESC
#else
#error "cudatrace runs on x86-64 and aarch64"
#endif

struct range {
    uintptr_t start;
    uintptr_t end;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

enum {
    LAYOUT_SEGMENTS_MAX = 8
};

/* Addresses count from the object's base. */
struct layout {
    struct range segments[LAYOUT_SEGMENTS_MAX]; /* other objects can lie between them */
    size_t segment_count;
    struct range relro;
    uintptr_t dynamic;
    size_t tls_size;
    size_t tls_alignment;
    bool has_interpreter;
};

enum layout_result {
    LAYOUT_READ,
    LAYOUT_NOT_ELF,
    LAYOUT_OTHER_MACHINE,
};
enum layout_result layout_read(int descriptor, struct layout *layout);
bool layout_holds(const struct layout *layout, uintptr_t address);

struct relocations {
    const Elf64_Rela *entries;
    size_t count;
};

struct image {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    const char *strings;
    const Elf64_Sym *symbols;
    const Elf64_Versym *versions;
    const uint32_t *gnu_hash;
    const uint32_t *hash;
    const char *soname;           /* "" when it has none */
    struct relocations data;      /* without the leading relative ones */
    struct relocations functions; /* those of the PLT */
    bool has_text_relocations;
};

struct image image_read(uintptr_t base, const Elf64_Dyn *dynamic);
/* The default version of a function or variable that the image defines, or NULL. */
const Elf64_Sym *image_definition(const struct image *image, const char *name);
void *image_symbol(const struct image *image, const char *name);
/* The name in its `index`th DT_NEEDED entry, or NULL after the last. */
const char *image_needed(const struct image *image, size_t index);

void *link_map_symbol(const struct link_map *map, const char *name);
