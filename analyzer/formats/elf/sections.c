/* Sections and notes. */
#include <string.h>

#include "base/text.h"
#include "formats/elf/reader.h"

size_t elf_section_count(const struct elf_file *file)
{
    size_t count;
    return elf_getshdrnum(file->reader->elf, &count) == 0 ? count : 0;
}

static bool section_header(const struct elf_reader *reader, size_t index, GElf_Shdr *header)
{
    return gelf_getshdr(elf_getscn(reader->elf, index), header) != NULL;
}

static struct elf_bytes section_bytes(const struct elf_reader *reader, const GElf_Shdr *header)
{
    if (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL)
        return (struct elf_bytes){0};
    return elf_reader_range(reader, header->sh_offset, header->sh_size);
}

bool elf_section_at(const struct elf_file *file, size_t index, struct elf_section *section)
{
    const struct elf_reader *reader = file->reader;
    size_t names_index;
    GElf_Shdr header, names;
    if (index >= elf_section_count(file) || !section_header(reader, index, &header) ||
        elf_getshdrstrndx(reader->elf, &names_index) != 0 ||
        !section_header(reader, names_index, &names))
        return false;
    section->name = elf_string_in(section_bytes(reader, &names), header.sh_name);
    section->bytes = section_bytes(reader, &header);
    section->is_cut = header.sh_type != SHT_NOBITS && section->bytes.size < header.sh_size;
    return section->name != NULL;
}

struct elf_bytes elf_section(const struct elf_file *file, const char *name)
{
    struct elf_section section;
    for (size_t i = 0, count = elf_section_count(file); i < count; i++)
        if (elf_section_at(file, i, &section) && text_equal(section.name, name))
            return section.bytes;
    return (struct elf_bytes){0};
}

/* With no owner, the first note. */
static struct elf_bytes find_note(Elf_Data *notes, const char *owner, uint32_t type)
{
    GElf_Nhdr header;
    size_t name_at, description_at;
    for (size_t at = 0; (at = gelf_getnote(notes, at, &header, &name_at, &description_at)) != 0;) {
        const unsigned char *start = notes->d_buf;
        if (!owner || (header.n_type == type && header.n_namesz == strlen(owner) + 1 &&
                       memcmp(start + name_at, owner, header.n_namesz) == 0))
            return (struct elf_bytes){start + description_at, header.n_descsz};
    }
    return (struct elf_bytes){0};
}

struct elf_bytes elf_note(const struct elf_file *file, const char *owner, uint32_t type)
{
    const struct elf_reader *reader = file->reader;
    list_each (segment, &reader->segments) {
        if (segment->p_type != PT_NOTE)
            continue;
        struct elf_bytes bytes = elf_reader_range(reader, segment->p_offset, segment->p_filesz);
        Elf_Type layout = segment->p_align == sizeof(uint64_t) ? ELF_T_NHDR8 : ELF_T_NHDR;
        struct elf_bytes note = find_note(elf_reader_table(reader, bytes, layout), owner, type);
        if (note.data)
            return note;
    }
    return (struct elf_bytes){0};
}

struct elf_bytes elf_section_note(const struct elf_file *file, const char *section_name)
{
    struct elf_bytes bytes = elf_section(file, section_name);
    return find_note(elf_reader_table(file->reader, bytes, ELF_T_NHDR), NULL, 0);
}
