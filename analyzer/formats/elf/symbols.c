/* The dynamic symbols and their hash tables. */
#include <limits.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "formats/elf/reader.h"

enum {
    VERSION_HIDDEN = 0x8000,
    OLDEST_VERSION = VER_NDX_GLOBAL + 1,
};

/* Both kinds of table: buckets that give a first symbol, and a chain entry for each symbol. */
struct hash_table {
    const uint32_t *buckets, *chain;
    size_t bucket_count, chain_count;
    size_t first_symbol; /* the symbol of chain[0] */
};

static bool hash_table_fill(struct hash_table *table, const Elf_Data *data, uint64_t header_words)
{
    const uint32_t *words = data->d_buf;
    size_t word_count = data->d_size / sizeof *words;
    table->bucket_count = words[0];
    if (table->bucket_count == 0 || header_words + table->bucket_count > word_count)
        return false;
    table->buckets = words + header_words;
    table->chain = table->buckets + table->bucket_count;
    table->chain_count = word_count - header_words - table->bucket_count;
    return true;
}

static bool gnu_table_read(const struct elf_file *file, struct hash_table *table)
{
    struct {
        uint32_t bucket_count, first_symbol, bloom_size, bloom_shift;
    } header;
    const Elf_Data *data = file->reader->gnu_hash;
    if (!data || data->d_size < sizeof header)
        return false;
    memcpy(&header, data->d_buf, sizeof header);
    table->first_symbol = header.first_symbol;
    uint64_t bloom_bytes = (uint64_t)header.bloom_size * file->bits / CHAR_BIT;
    return hash_table_fill(table, data, (sizeof header + bloom_bytes) / sizeof(uint32_t));
}

static bool sysv_table_read(const struct elf_file *file, struct hash_table *table)
{
    struct {
        uint32_t bucket_count, chain_count;
    } header;
    const Elf_Data *data = file->reader->hash;
    if (!data || data->d_size < sizeof header)
        return false;
    memcpy(&header, data->d_buf, sizeof header);
    if (!hash_table_fill(table, data, sizeof header / sizeof(uint32_t)) ||
        header.chain_count > table->chain_count)
        return false;
    table->chain_count = header.chain_count;
    return true;
}

static bool gnu_table_holds(const struct hash_table *table, size_t index)
{
    return index != STN_UNDEF && index >= table->first_symbol &&
           index - table->first_symbol < table->chain_count;
}

static bool gnu_chain_ends_at(const struct hash_table *table, size_t index)
{
    return table->chain[index - table->first_symbol] & 1;
}

/* 0 when the table has no symbol. */
static size_t gnu_table_symbol_count(const struct hash_table *table)
{
    size_t last = 0;
    for (size_t i = 0; i < table->bucket_count; i++)
        last = table->buckets[i] > last ? table->buckets[i] : last;
    while (gnu_table_holds(table, last) && !gnu_chain_ends_at(table, last))
        last++;
    return last ? last + 1 : 0;
}

/* Marks those of the first `known` symbols that a table names, and gives how many it implies. */
static size_t read_relocations(const struct elf_file *file, uint64_t address, uint64_t size,
                               bool *marks, size_t known)
{
    Elf_Data *table = elf_table_at(file, address, ELF_T_RELA);
    size_t count = 0;
    GElf_Rela entry;
    for (int i = 0; gelf_fsize(file->reader->elf, ELF_T_RELA, i, EV_CURRENT) < size &&
                    gelf_getrela(table, i, &entry);
         i++) {
        size_t index = GELF_R_SYM(entry.r_info);
        count = index >= count ? index + 1 : count;
        if (index < known)
            marks[index] = true;
    }
    return count;
}

static size_t read_all_relocations(const struct elf_file *file, bool *marks, size_t known)
{
    const struct elf_tables *at = &file->reader->tables;
    size_t data = read_relocations(file, at->relocations, at->relocations_size, marks, known);
    size_t calls =
        read_relocations(file, at->plt_relocations, at->plt_relocations_size, marks, known);
    return data > calls ? data : calls;
}

static size_t count_symbols(const struct elf_file *file)
{
    struct hash_table table;
    if (sysv_table_read(file, &table))
        return table.chain_count;
    size_t count = gnu_table_read(file, &table) ? gnu_table_symbol_count(&table) : 0;
    if (count > 0)
        return count;
    /* The GNU table of a file that exports nothing does not tell how much it imports. */
    return read_all_relocations(file, NULL, 0);
}

size_t elf_symbol_count(const struct elf_file *file)
{
    struct elf_reader *reader = file->reader;
    if (reader->symbols && !reader->symbols_counted) {
        size_t held = reader->symbols->d_size / gelf_fsize(reader->elf, ELF_T_SYM, 1, EV_CURRENT);
        size_t count = count_symbols(file);
        reader->symbol_count = count < held ? count : held;
        reader->symbols_counted = true;
    }
    return reader->symbol_count;
}

const bool *elf_relocated_symbols(const struct elf_file *file)
{
    size_t count = elf_symbol_count(file);
    bool *marks = pool_alloc_array(count + 1, sizeof *marks);
    if (count)
        read_all_relocations(file, marks, count);
    return marks;
}

static GElf_Versym version_word(const struct elf_reader *reader, size_t index)
{
    GElf_Versym word;
    return gelf_getversym(reader->symbol_versions, (int)index, &word) ? word : VER_NDX_GLOBAL;
}

bool elf_symbol_at(const struct elf_file *file, size_t index, struct elf_symbol *symbol)
{
    const struct elf_reader *reader = file->reader;
    GElf_Sym entry;
    if (index == STN_UNDEF || index > INT_MAX || !gelf_getsym(reader->symbols, (int)index, &entry))
        return false;
    GElf_Versym word = version_word(reader, index);
    const struct elf_symbol_version *version = elf_version_by_index(file, word & ~VERSION_HIDDEN);
    *symbol = (struct elf_symbol){
        .name = elf_string_in(reader->strings, entry.st_name),
        .defined = entry.st_shndx != SHN_UNDEF,
        .weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
        .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
        .type = GELF_ST_TYPE(entry.st_info),
        .address = entry.st_value,
        .size = entry.st_size,
        .version = version ? version->name : NULL,
        .version_file = version ? version->file : NULL,
        .version_hidden = word & VERSION_HIDDEN,
    };
    return symbol->name != NULL;
}

struct lookup {
    const struct elf_file *file;
    const char *name;
    const char *version;
    bool found;
    struct elf_symbol symbol;
};

/* True when the search is over. */
static bool lookup_consider(struct lookup *lookup, size_t index)
{
    struct elf_symbol symbol;
    if (!elf_symbol_at(lookup->file, index, &symbol) || !symbol.defined || symbol.local ||
        !text_equal(symbol.name, lookup->name))
        return false;
    bool is_best = lookup->version ? text_equal(symbol.version, lookup->version) ||
                                         (!symbol.version && !symbol.version_hidden)
                                   : !symbol.version_hidden;
    bool is_oldest = version_word(lookup->file->reader, index) == (VERSION_HIDDEN | OLDEST_VERSION);
    if (is_best || (!lookup->version && is_oldest)) {
        lookup->found = true;
        lookup->symbol = symbol;
    }
    return is_best;
}

static void gnu_table_search(const struct hash_table *table, struct lookup *lookup)
{
    uint32_t hash = elf_gnu_hash(lookup->name);
    for (size_t i = table->buckets[hash % table->bucket_count]; gnu_table_holds(table, i); i++) {
        bool hash_matches = (table->chain[i - table->first_symbol] | 1) == (hash | 1);
        if ((hash_matches && lookup_consider(lookup, i)) || gnu_chain_ends_at(table, i))
            return;
    }
}

static void sysv_table_search(const struct hash_table *table, struct lookup *lookup)
{
    size_t index = table->buckets[elf_hash(lookup->name) % table->bucket_count];
    /* Steps are counted because a corrupt chain can loop. */
    for (size_t steps = 0; steps < table->chain_count; steps++) {
        if (index == STN_UNDEF || index >= table->chain_count || lookup_consider(lookup, index))
            return;
        index = table->chain[index];
    }
}

bool elf_find_symbol(const struct elf_file *file, const char *name, const char *version,
                     struct elf_symbol *symbol)
{
    struct lookup lookup = {.file = file, .name = name, .version = version};
    struct hash_table table;
    if (gnu_table_read(file, &table))
        gnu_table_search(&table, &lookup);
    else if (sysv_table_read(file, &table))
        sysv_table_search(&table, &lookup);
    if (lookup.found && symbol)
        *symbol = lookup.symbol;
    return lookup.found;
}
