#include "preload/loader/image.h"

#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"

enum {
    SEGMENTS_PER_READ = 16,
    VERSION_HIDDEN = 0x8000,
};

static void layout_add_segment(struct layout *layout, const Elf64_Phdr *segment)
{
    struct range range = {segment->p_vaddr, segment->p_vaddr + segment->p_memsz};
    switch (segment->p_type) {
    case PT_LOAD:
        if (layout->segment_count < LAYOUT_SEGMENTS_MAX)
            layout->segments[layout->segment_count++] = range;
        else
            layout->segments[LAYOUT_SEGMENTS_MAX - 1].end = range.end;
        break;
    case PT_GNU_RELRO:
        layout->relro = range;
        break;
    case PT_DYNAMIC:
        layout->dynamic = range.start;
        break;
    case PT_TLS:
        layout->tls_size = segment->p_memsz;
        layout->tls_alignment = segment->p_align;
        break;
    case PT_INTERP:
        layout->has_interpreter = true;
        break;
    default:
        break;
    }
}

enum layout_result layout_read(int descriptor, struct layout *layout)
{
    Elf64_Ehdr header = {0};
    *layout = (struct layout){0};
    if (!system_read_at(descriptor, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return LAYOUT_NOT_ELF;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != NATIVE_MACHINE)
        return LAYOUT_OTHER_MACHINE;

    Elf64_Phdr segments[SEGMENTS_PER_READ] = {0};
    for (size_t first = 0; first < header.e_phnum; first += SEGMENTS_PER_READ) {
        size_t count = header.e_phnum - first;
        if (count > SEGMENTS_PER_READ)
            count = SEGMENTS_PER_READ;
        if (!system_read_at(descriptor, segments, count * sizeof *segments,
                            header.e_phoff + first * sizeof *segments))
            return LAYOUT_NOT_ELF;
        for (size_t index = 0; index < count; index++)
            layout_add_segment(layout, &segments[index]);
    }
    return LAYOUT_READ;
}

bool layout_holds(const struct layout *layout, uintptr_t address)
{
    for (size_t index = 0; index < layout->segment_count; index++)
        if (range_holds(layout->segments[index], address))
            return true;
    return false;
}

static const Elf64_Dyn *image_entry(const struct image *image, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = image->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

static uint64_t image_number(const struct image *image, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = image_entry(image, tag);
    return entry ? entry->d_un.d_val : 0;
}

static uintptr_t distance(uintptr_t from, uintptr_t to)
{
    return from < to ? to - from : from - to;
}

/* glibc adds the base to most of these entries in place; musl does not, nor can anyone in the
 * vDSO. Old kernels link that above its address, so the base may have wrapped. */
static const void *image_table(const struct image *image, Elf64_Sxword tag)
{
    uintptr_t dynamic = (uintptr_t)image->dynamic;
    uintptr_t as_is = image_number(image, tag);
    uintptr_t moved = as_is + image->base;
    bool relocated = range_holds((struct range){image->base, dynamic}, as_is) ||
                     distance(as_is, dynamic) < distance(moved, dynamic);
    return (const void *)(!as_is || relocated ? as_is : moved);
}

static struct relocations image_relocations(const struct image *image, Elf64_Sxword table_tag,
                                            Elf64_Sxword size_tag, size_t skipped)
{
    const Elf64_Rela *entries = image_table(image, table_tag);
    size_t count = image_number(image, size_tag) / sizeof *entries;
    if (!entries || skipped > count)
        return (struct relocations){0};
    return (struct relocations){entries + skipped, count - skipped};
}

struct image image_read(uintptr_t base, const Elf64_Dyn *dynamic)
{
    struct image image = {.base = base, .dynamic = dynamic, .soname = ""};
    image.strings = image_table(&image, DT_STRTAB);
    image.symbols = image_table(&image, DT_SYMTAB);
    if (!image.strings || !image.symbols)
        return (struct image){.soname = ""};
    image.versions = image_table(&image, DT_VERSYM);
    image.gnu_hash = image_table(&image, DT_GNU_HASH);
    image.hash = image_table(&image, DT_HASH);
    if (image_entry(&image, DT_SONAME))
        image.soname = image.strings + image_number(&image, DT_SONAME);
    image.data = image_relocations(&image, DT_RELA, DT_RELASZ, image_number(&image, DT_RELACOUNT));
    image.functions = image_relocations(&image, DT_JMPREL, DT_PLTRELSZ, 0);
    image.has_text_relocations =
        image_entry(&image, DT_TEXTREL) || (image_number(&image, DT_FLAGS) & DF_TEXTREL);
    return image;
}

const char *image_needed(const struct image *image, size_t index)
{
    for (const Elf64_Dyn *entry = image->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && index-- == 0)
            return image->strings + entry->d_un.d_val;
    return NULL;
}

static bool image_defines(const struct image *image, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &image->symbols[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && type != STT_GNU_IFUNC &&
           !(image->versions && (image->versions[index] & VERSION_HIDDEN)) &&
           string_equals(image->strings + symbol->st_name, name);
}

/* The table is: bucket count, first hashed symbol, filter size, filter shift, the filter, the
 * buckets, and a hash for each symbol whose lowest bit ends a chain. */
static uint32_t gnu_hash_find(const struct image *image, const char *name)
{
    const uint32_t *table = image->gnu_hash;
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *hashes = buckets + table[0];
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;

    for (uint32_t index = buckets[hash % table[0]]; index != STN_UNDEF; index++) {
        uint32_t other = hashes[index - table[1]];
        if ((other | 1) == (hash | 1) && image_defines(image, index, name))
            return index;
        if (other & 1)
            break;
    }
    return STN_UNDEF;
}

/* The System V ABI's table: bucket count, chain count, the buckets, the chains. */
static uint32_t sysv_hash_find(const struct image *image, const char *name)
{
    const uint32_t *buckets = image->hash + 2;
    const uint32_t *chains = buckets + image->hash[0];
    uint32_t hash = 0;
    for (const char *letter = name; *letter; letter++) {
        hash = (hash << 4) + (unsigned char)*letter;
        hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = buckets[hash % image->hash[0]];
    while (index != STN_UNDEF && !image_defines(image, index, name))
        index = chains[index];
    return index;
}

const Elf64_Sym *image_definition(const struct image *image, const char *name)
{
    uint32_t index = STN_UNDEF;
    if (image->gnu_hash && image->gnu_hash[0] > 0)
        index = gnu_hash_find(image, name);
    else if (image->hash && image->hash[0] > 0)
        index = sysv_hash_find(image, name);
    return index == STN_UNDEF ? NULL : &image->symbols[index];
}

void *image_symbol(const struct image *image, const char *name)
{
    const Elf64_Sym *symbol = image_definition(image, name);
    return symbol ? (void *)(image->base + symbol->st_value) : NULL;
}

void *link_map_symbol(const struct link_map *map, const char *name)
{
    struct image image = image_read(map->l_addr, map->l_ld);
    return image_symbol(&image, name);
}
