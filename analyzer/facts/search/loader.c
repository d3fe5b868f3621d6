#include "facts/search/loader.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/search/processor.h"
#include "formats/ld_cache.h"

#define HWCAPS_FOLDER "glibc-hwcaps"

/* The flags of the cache entries that each loader accepts, from glibc's ldconfig.h. */
static const struct {
    int machine;
    uint32_t flags;
} cache_flags[] = {{EM_X86_64, 0x0303}, {EM_PPC64, 0x0503}, {EM_AARCH64, 0x0a03}, {EM_386, 0x0003}};

static bool mentions(struct elf_bytes bytes, const char *text)
{
    return bytes.data && memmem(bytes.data, bytes.size, text, strlen(text));
}

/* Calls for each string in turn that starts with a slash. NULL at the end. */
static const char *next_path(struct elf_bytes bytes, const char *previous)
{
    const char *end = (const char *)bytes.data + bytes.size;
    const char *start = previous ? previous : (const char *)bytes.data;
    const char *found = start ? memmem(start, (size_t)(end - start), "\0/", 2) : NULL;
    return found && memchr(found + 1, '\0', (size_t)(end - found - 1)) ? found + 1 : NULL;
}

static void read_paths(struct loader *loader, struct elf_bytes bytes, const char **cache_path)
{
    for (const char *path = NULL; (path = next_path(bytes, path));) {
        if (text_ends_with(path, "/ld.so.cache"))
            *cache_path = text_copy(path);
        else if (text_matches(path, "*/lib*/"))
            strings_push_unique(&loader->default_directories, path_normalize(path));
    }
    const char *first = list_first(&loader->default_directories);
    const char *lib = text_after(first, "/lib");
    loader->lib = lib ? text_format("lib%s", lib) : NULL;
}

/* Every combination of the names, in their order, from all of them down to the last alone. */
static void add_combinations(string_list *subfolders, const string_list *names)
{
    for (size_t chosen = ((size_t)1 << names->count) - 1; chosen; chosen--) {
        const char *subfolder = NULL;
        list_each (name, names)
            if (chosen >> (names->count - 1 - name_index) & 1)
                subfolder = path_join(subfolder, name);
        strings_push_unique(subfolders, subfolder);
    }
}

static void read_subfolders(struct loader *loader, struct elf_bytes bytes)
{
    bool has_levels = mentions(bytes, HWCAPS_FOLDER);
    string_list levels = has_levels ? processor_levels() : (string_list){0};
    list_each (level, &levels)
        list_push(&loader->subfolders, path_join(HWCAPS_FOLDER, level));
    if (has_levels && !mentions(bytes, "Legacy HWCAP"))
        return;

    string_list names = {0}, capabilities = processor_legacy_capabilities();
    list_push(&names, "tls");
    if (loader->platform)
        list_push(&names, loader->platform);
    list_each (capability, &capabilities)
        if (mentions(bytes, capability))
            list_push(&names, capability);
    add_combinations(&loader->subfolders, &names);
}

/* Lower is better; -1 for an entry that this loader cannot use. */
static int rank_of(const struct loader *loader, int machine, const struct ld_cache_entry *entry)
{
    array_each (row, cache_flags)
        if (row->machine == machine && row->flags != entry->flags)
            return -1;
    if (!entry->hwcaps && !entry->legacy_hwcaps)
        return (int)loader->subfolders.count;
    list_each (subfolder, &loader->subfolders)
        if (text_ends_with(path_parent(entry->path), text_format("/%s", subfolder)))
            return (int)subfolder_index;
    return -1;
}

static void read_cache(struct loader *loader, int machine, const char *path)
{
    ld_cache_entry_list entries = ld_cache_read(path);
    const struct ld_cache_entry *best = NULL;
    /* Entries of one name are next to each other. */
    list_each (entry, &entries) {
        int rank = rank_of(loader, machine, entry);
        bool is_first = !best || !text_equal(best->name, entry->name);
        if (rank >= 0 && (is_first || rank < rank_of(loader, machine, best))) {
            best = entry;
            map_put(&loader->cache, entry->name, entry->path);
        }
    }
}

struct loader *loader_read(const struct binary *interpreter)
{
    struct loader *loader = NEW(struct loader);
    struct elf_bytes bytes = elf_contents(interpreter->elf);
    loader->is_glibc = mentions(bytes, "GLIBC_PRIVATE");
    if (!loader->is_glibc)
        return loader;
    const char *model = processor_model(), *cache_path = LD_CACHE_PATH;
    loader->platform = model && mentions(bytes, model) ? model : processor_platform();
    read_paths(loader, bytes, &cache_path);
    read_subfolders(loader, bytes);
    read_cache(loader, interpreter->elf->machine, cache_path);
    return loader;
}

const string_list *loader_subfolders_in(struct loader *loader, struct binaries *binaries,
                                        const char *directory)
{
    string_list *present = map_get(&loader->subfolders_by_directory, directory);
    if (present)
        return present;
    present = NEW(string_list);
    map_put(&loader->subfolders_by_directory, directory, present);
    if (!binaries_has_directory(binaries, directory))
        return present;
    list_each (subfolder, &loader->subfolders) {
        const char *outermost = text_or(text_before(subfolder, "/"), subfolder);
        if (binaries_has_directory(binaries, path_join(directory, outermost)))
            list_push(present, subfolder);
    }
    return present;
}
