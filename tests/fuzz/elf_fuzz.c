/* Asks the ELF reader everything, and reads all that it hands back. */
#include <string.h>

#include "formats/elf/elf.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/guard.h"

static void require_inside(const struct elf_file *file, struct elf_bytes part)
{
    struct elf_bytes whole = elf_contents(file);
    if (part.data)
        require(part.data >= whole.data && part.size <= whole.size &&
                (size_t)(part.data - whole.data) <= whole.size - part.size);
    else
        require(part.size == 0);
}

static void require_name_inside(const struct elf_file *file, const char *name)
{
    require_inside(file, (struct elf_bytes){(const unsigned char *)name, strlen(name) + 1});
}

static void read_symbols(const struct elf_file *file)
{
    struct elf_symbol symbol, found;
    for (size_t i = 0; i < elf_symbol_count(file); i++) {
        if (!elf_symbol_at(file, i, &symbol))
            continue;
        require_name_inside(file, symbol.name);
        require_inside(file, elf_bytes_at(file, symbol.address));
        if (elf_find_symbol(file, symbol.name, i % 2 ? symbol.version : NULL, &found))
            require(found.defined && strcmp(found.name, symbol.name) == 0);
    }
    list_each (version, elf_needed_versions(file))
        require(version->name && version->file);
    list_each (version, elf_defined_versions(file))
        require(version->name && !version->file);
}

static void read_sections(const struct elf_file *file)
{
    struct elf_section section;
    for (size_t i = 0; i < elf_section_count(file); i++) {
        if (!elf_section_at(file, i, &section))
            continue;
        require_name_inside(file, section.name);
        require_inside(file, section.bytes);
    }
    require_inside(file, elf_note(file, "GNU", NT_GNU_BUILD_ID));
    require_inside(file, elf_section_note(file, ".note.gnu.build-id"));
}

static void read_everything(const uint8_t *data, size_t size)
{
    struct elf_file *file = elf_open_bytes(data, size);
    read_symbols(file);
    read_sections(file);
    elf_close(file);
    require(elf_symbol_count(file) == 0 && elf_section_count(file) == 0);
}

static void fuzz_input(const uint8_t *data, size_t size)
{
    read_everything(data, size);
    /* ASan does not see into libelf, but a guard page does. Whole words keep the start aligned. */
    size_t whole_words = size - size % sizeof(uint64_t);
    read_everything(guarded_copy(data, whole_words), whole_words);
}
