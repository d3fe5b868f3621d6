/* The dynamic section, and the version tables that it points to. */
#include "base/pool.h"
#include "base/text.h"
#include "formats/elf/reader.h"

enum {
    /* A version index has 15 bits. */
    VERSION_INDEX_LIMIT = 0x8000,
    /* Real files stay far below these, which bound the memory that a corrupt one can take. */
    NAME_LIMIT = 4096,
    NEEDED_LIMIT = 4096,
};

static const char *copy_name(const struct elf_reader *reader, uint64_t offset)
{
    const char *name = elf_string_in(reader->strings, offset);
    return name ? text_slice(name, NAME_LIMIT) : NULL;
}

static void note_table(struct elf_tables *tables, const GElf_Dyn *entry)
{
    const struct {
        int64_t tag;
        uint64_t *value;
    } fields[] = {
        {DT_STRTAB, &tables->strings},
        {DT_SYMTAB, &tables->symbols},
        {DT_HASH, &tables->hash},
        {DT_GNU_HASH, &tables->gnu_hash},
        {DT_VERSYM, &tables->symbol_versions},
        {DT_VERDEF, &tables->definitions},
        {DT_VERNEED, &tables->needs},
        {DT_RELA, &tables->relocations},
        {DT_RELASZ, &tables->relocations_size},
        {DT_JMPREL, &tables->plt_relocations},
        {DT_PLTRELSZ, &tables->plt_relocations_size},
    };
    array_each (field, fields)
        if (field->tag == entry->d_tag)
            *field->value = entry->d_un.d_val;
}

Elf_Data *elf_table_at(const struct elf_file *file, uint64_t address, Elf_Type type)
{
    return address ? elf_reader_table(file->reader, elf_bytes_at(file, address), type) : NULL;
}

static void find_tables(struct elf_file *file, Elf_Data *entries)
{
    struct elf_reader *reader = file->reader;
    struct elf_tables *tables = &reader->tables;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        note_table(tables, &entry);
    if (tables->strings)
        reader->strings = elf_bytes_at(file, tables->strings);
    reader->symbols = elf_table_at(file, tables->symbols, ELF_T_SYM);
    reader->symbol_versions = elf_table_at(file, tables->symbol_versions, ELF_T_HALF);
    reader->hash = elf_table_at(file, tables->hash, ELF_T_WORD);
    reader->gnu_hash = elf_table_at(file, tables->gnu_hash, ELF_T_WORD);
}

static void read_entry(struct elf_file *file, int64_t tag, uint64_t value)
{
    const struct elf_reader *reader = file->reader;
    if (tag == DT_NEEDED && file->needed.count < NEEDED_LIMIT) {
        const char *name = copy_name(reader, value);
        if (name)
            list_push(&file->needed, name);
    } else if (tag == DT_SONAME) {
        file->soname = elf_string_in(reader->strings, value);
    } else if (tag == DT_RPATH) {
        file->rpath = elf_string_in(reader->strings, value);
    } else if (tag == DT_RUNPATH) {
        file->runpath = elf_string_in(reader->strings, value);
    } else if (tag == DT_FLAGS_1) {
        file->flags_1 = value;
    }
    if (tag == DT_BIND_NOW || (tag == DT_FLAGS && (value & DF_BIND_NOW)) ||
        (tag == DT_FLAGS_1 && (value & DF_1_NOW)))
        file->binds_now = true;
}

void elf_read_dynamic(struct elf_file *file, const GElf_Phdr *segment)
{
    file->has_dynamic = true;
    Elf_Data *entries = elf_table_at(file, segment->p_vaddr, ELF_T_DYN);
    find_tables(file, entries);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        read_entry(file, entry.d_tag, entry.d_un.d_val);
    /* The last of each counts, and only that one is copied. */
    file->soname = text_copy(file->soname);
    file->rpath = text_copy(file->rpath);
    file->runpath = text_copy(file->runpath);
}

/* Follows a link of a version chain. The gelf functions refuse the -1 that ends it. */
static int follow(int offset, GElf_Word distance)
{
    int next;
    if (distance == 0 || distance % sizeof(GElf_Word) != 0 ||
        __builtin_add_overflow(offset, distance, &next))
        return -1;
    return next;
}

static bool add_version(struct elf_reader *reader, elf_version_list *list,
                        struct elf_symbol_version version)
{
    if (!version.name || list->count == VERSION_INDEX_LIMIT)
        return false;
    struct elf_symbol_version *copy = NEW(struct elf_symbol_version);
    *copy = version;
    copy->index %= VERSION_INDEX_LIMIT;
    list_push(list, copy);
    if (copy->index >= reader->version_index_count)
        reader->version_index_count = copy->index + 1;
    return true;
}

static void read_definitions(struct elf_reader *reader, Elf_Data *table)
{
    GElf_Verdef entry;
    GElf_Verdaux first_name;
    for (int at = 0; gelf_getverdef(table, at, &entry); at = follow(at, entry.vd_next)) {
        if ((entry.vd_flags & VER_FLG_BASE) ||
            !gelf_getverdaux(table, follow(at, entry.vd_aux), &first_name))
            continue;
        struct elf_symbol_version version = {.name = copy_name(reader, first_name.vda_name),
                                             .weak = entry.vd_flags & VER_FLG_WEAK,
                                             .index = entry.vd_ndx};
        if (!add_version(reader, &reader->defined_versions, version))
            return;
    }
}

static void read_needs(struct elf_reader *reader, Elf_Data *table)
{
    GElf_Verneed library;
    for (int at = 0; gelf_getverneed(table, at, &library); at = follow(at, library.vn_next)) {
        GElf_Vernaux need;
        const char *file = NULL;
        for (int need_at = follow(at, library.vn_aux); gelf_getvernaux(table, need_at, &need);
             need_at = follow(need_at, need.vna_next)) {
            file = file ? file : copy_name(reader, library.vn_file);
            struct elf_symbol_version version = {.name = copy_name(reader, need.vna_name),
                                                 .file = file,
                                                 .weak = need.vna_flags & VER_FLG_WEAK,
                                                 .index = need.vna_other};
            if (!file || !add_version(reader, &reader->needed_versions, version))
                return;
        }
    }
}

static struct elf_reader *with_versions(const struct elf_file *file)
{
    struct elf_reader *reader = file->reader;
    if (reader->versions_read)
        return reader;
    reader->versions_read = true;
    read_definitions(reader, elf_table_at(file, reader->tables.definitions, ELF_T_VDEF));
    read_needs(reader, elf_table_at(file, reader->tables.needs, ELF_T_VNEED));
    reader->versions_by_index =
        pool_alloc_array(reader->version_index_count, sizeof *reader->versions_by_index);
    list_each (version, &reader->needed_versions)
        reader->versions_by_index[version->index] = version;
    list_each (version, &reader->defined_versions)
        reader->versions_by_index[version->index] = version;
    return reader;
}

const elf_version_list *elf_defined_versions(const struct elf_file *file)
{
    return &with_versions(file)->defined_versions;
}

const elf_version_list *elf_needed_versions(const struct elf_file *file)
{
    return &with_versions(file)->needed_versions;
}

const struct elf_symbol_version *elf_version_by_index(const struct elf_file *file, unsigned index)
{
    const struct elf_reader *reader = with_versions(file);
    if (index <= VER_NDX_GLOBAL || index >= reader->version_index_count)
        return NULL;
    return reader->versions_by_index[index];
}
