/* Opening an ELF file: its header and its segments. */
#include "formats/elf/elf.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/text.h"
#include "formats/elf/reader.h"

static const struct {
    int machine;
    const char *name;
} machine_names[] = {
    {EM_X86_64, "x86_64"}, {EM_AARCH64, "aarch64"}, {EM_PPC64, "ppc64le"}, {EM_386, "i686"},
    {EM_ARM, "armv7l"},    {EM_S390, "s390x"},      {EM_RISCV, "riscv64"},
};

const char *elf_machine_name(const struct elf_file *file)
{
    array_each (row, machine_names)
        if (row->machine == file->machine)
            return row->name;
    return NULL;
}

struct elf_bytes elf_reader_range(const struct elf_reader *reader, uint64_t offset, uint64_t size)
{
    if (offset >= reader->contents.size)
        return (struct elf_bytes){0};
    uint64_t held = reader->contents.size - offset;
    return (struct elf_bytes){reader->contents.data + offset, size < held ? size : held};
}

static size_t table_alignment(Elf *elf, Elf_Type type)
{
    bool holds_addresses = type == ELF_T_DYN || type == ELF_T_SYM || type == ELF_T_RELA;
    Elf_Type widest = holds_addresses ? ELF_T_ADDR : type == ELF_T_HALF ? ELF_T_HALF : ELF_T_WORD;
    return gelf_fsize(elf, widest, 1, EV_CURRENT);
}

Elf_Data *elf_reader_table(const struct elf_reader *reader, struct elf_bytes bytes, Elf_Type type)
{
    if (!bytes.data || !reader->has_native_order ||
        (uintptr_t)bytes.data % table_alignment(reader->elf, type) != 0)
        return NULL;
    return elf_getdata_rawchunk(reader->elf, bytes.data - reader->contents.data, bytes.size, type);
}

const char *elf_string_in(struct elf_bytes table, uint64_t offset)
{
    if (offset >= table.size || !memchr(table.data + offset, '\0', table.size - offset))
        return NULL;
    return (const char *)table.data + offset;
}

struct elf_bytes elf_contents(const struct elf_file *file)
{
    return elf_reader_range(file->reader, 0, UINT64_MAX);
}

struct elf_bytes elf_bytes_at(const struct elf_file *file, uint64_t address)
{
    list_each (segment, &file->reader->segments) {
        uint64_t skipped = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            skipped < segment->p_filesz)
            return elf_reader_range(file->reader, segment->p_offset + skipped,
                                    segment->p_filesz - skipped);
    }
    return (struct elf_bytes){0};
}

static void advise(const struct elf_file *file, struct elf_bytes bytes, int advice)
{
    size_t past_page = (uintptr_t)bytes.data % (size_t)getpagesize();
    if (file->reader->is_mapped && bytes.data)
        madvise((void *)(bytes.data - past_page), bytes.size + past_page, advice);
}

void elf_read_ahead(const struct elf_file *file)
{
    advise(file, elf_contents(file), MADV_NORMAL);
}

void elf_release(const struct elf_file *file, struct elf_bytes bytes)
{
    advise(file, bytes, MADV_DONTNEED);
}

static void expect_range(struct elf_file *file, uint64_t offset, uint64_t size)
{
    uint64_t end;
    if (__builtin_add_overflow(offset, size, &end))
        end = UINT64_MAX;
    if (size > 0 && end > file->expected_size)
        file->expected_size = end;
}

static void read_segments(struct elf_file *file, const GElf_Ehdr *header)
{
    struct elf_reader *reader = file->reader;
    expect_range(file, header->e_phoff,
                 gelf_fsize(reader->elf, ELF_T_PHDR, header->e_phnum, EV_CURRENT));
    GElf_Phdr *segments = pool_alloc_array(header->e_phnum, sizeof *segments);
    for (int i = 0; i < header->e_phnum && gelf_getphdr(reader->elf, i, &segments[i]); i++)
        list_push(&reader->segments, &segments[i]);

    const GElf_Phdr *dynamic = NULL;
    list_each (segment, &reader->segments) {
        if (segment->p_type == PT_LOAD)
            expect_range(file, segment->p_offset, segment->p_filesz);
        if (segment->p_type == PT_DYNAMIC && segment->p_filesz > 0)
            dynamic = segment;
        if (segment->p_type == PT_GNU_STACK)
            file->executable_stack = segment->p_flags & PF_X;
        if (segment->p_type == PT_INTERP && !file->interpreter) {
            struct elf_bytes name = elf_reader_range(reader, segment->p_offset, segment->p_filesz);
            file->interpreter = text_copy(elf_string_in(name, 0));
        }
    }
    if (dynamic)
        elf_read_dynamic(file, dynamic);
}

static enum elf_state read_file(struct elf_file *file)
{
    struct elf_reader *reader = file->reader;
    const unsigned char *start = reader->contents.data;
    if (file->size == 0)
        return ELF_EMPTY;
    if (file->size < SELFMAG || memcmp(start, ELFMAG, SELFMAG) != 0)
        return ELF_NOT_ELF;
    bool is_32_bit = file->size > EI_CLASS && start[EI_CLASS] == ELFCLASS32;
    file->expected_size = is_32_bit ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
    if (file->size < file->expected_size)
        return ELF_TRUNCATED;

    elf_version(EV_CURRENT);
    reader->elf = elf_memory((char *)start, file->size);
    GElf_Ehdr header;
    if (!gelf_getehdr(reader->elf, &header))
        return ELF_CORRUPT;
    file->bits = is_32_bit ? 32 : 64;
    file->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    file->os_abi = header.e_ident[EI_OSABI];
    file->machine = header.e_machine;
    file->type = header.e_type;
    reader->has_native_order = file->big_endian == (BYTE_ORDER == BIG_ENDIAN);

    file->lacks_sections = header.e_shoff != 0 && elf_section_count(file) == 0;
    read_segments(file, &header);
    if (file->expected_size > file->size)
        return ELF_TRUNCATED;
    file->is_static = !file->interpreter && (file->type == ET_EXEC || (file->flags_1 & DF_1_PIE));
    return ELF_INTACT;
}

struct elf_file *elf_open_bytes(const void *data, size_t size)
{
    struct elf_file *file = NEW(struct elf_file);
    file->size = size;
    file->reader = NEW(struct elf_reader);
    file->reader->contents = (struct mapping){data, size};
    file->state = read_file(file);
    return file;
}

static struct elf_file *open_mapped(const char *path, bool is_sparse)
{
    struct mapping mapping;
    if (!disk_map(path, &mapping)) {
        int error = errno;
        struct elf_file *file = elf_open_bytes(NULL, 0);
        file->state = ELF_UNREADABLE;
        file->error = error;
        return file;
    }
    if (is_sparse)
        madvise((void *)mapping.data, mapping.size, MADV_RANDOM);
    struct elf_file *file = elf_open_bytes(mapping.data, mapping.size);
    file->reader->is_mapped = true;
    return file;
}

struct elf_file *elf_open(const char *path)
{
    return open_mapped(path, false);
}

struct elf_file *elf_open_sparse(const char *path)
{
    return open_mapped(path, true);
}

void elf_close(struct elf_file *file)
{
    elf_end(file->reader->elf);
    if (file->reader->is_mapped)
        disk_unmap(&file->reader->contents);
    /* A new reader, since the caller may hold the version lists of the old one. */
    file->reader = NEW(struct elf_reader);
}
