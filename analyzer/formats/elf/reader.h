/* What the parts of the ELF reader share. */
#pragma once

#include <gelf.h>

#include "formats/elf/elf.h"
#include "os/disk.h"

/* The dynamic section's addresses, 0 where it has none. */
struct elf_tables {
    uint64_t strings;
    uint64_t symbols, hash, gnu_hash;
    uint64_t symbol_versions, definitions, needs;
    uint64_t relocations, relocations_size;
    uint64_t plt_relocations, plt_relocations_size;
};

struct elf_reader {
    struct mapping contents;
    bool is_mapped;
    Elf *elf; /* NULL unless the header was read */
    bool has_native_order;
    LIST(GElf_Phdr) segments;
    struct elf_tables tables;
    struct elf_bytes strings;
    Elf_Data *symbols, *symbol_versions, *hash, *gnu_hash;

    /* Read at first use. */
    bool versions_read;
    elf_version_list defined_versions, needed_versions;
    struct elf_symbol_version **versions_by_index;
    size_t version_index_count;
    bool symbols_counted;
    size_t symbol_count;
};

/* As much of that range as the file holds. */
struct elf_bytes elf_reader_range(const struct elf_reader *reader, uint64_t offset, uint64_t size);
/* `bytes` as an array for the gelf functions, or NULL. Never a copy, which for a table of unknown
 * length could be huge: so the table must be aligned, and in this machine's byte order. */
Elf_Data *elf_reader_table(const struct elf_reader *reader, struct elf_bytes bytes, Elf_Type type);
/* NULL unless a whole string starts there. */
const char *elf_string_in(struct elf_bytes table, uint64_t offset);

/* The table that starts at a virtual address, up to the end of its segment; NULL for 0. */
Elf_Data *elf_table_at(const struct elf_file *file, uint64_t address, Elf_Type type);
void elf_read_dynamic(struct elf_file *file, const GElf_Phdr *segment);
/* The definition or need that a symbol's version index names, or NULL. */
const struct elf_symbol_version *elf_version_by_index(const struct elf_file *file, unsigned index);
