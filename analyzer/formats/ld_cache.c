/* The layouts are those of glibc's sysdeps/generic/dl-cache.h. */
#include "formats/ld_cache.h"

#include <stdalign.h>
#include <string.h>

#include "base/pool.h"
#include "os/disk.h"

#define OLD_MAGIC "ld.so-1.7.0"
#define NEW_MAGIC "glibc-ld.so.cache1.1"
#define EXTENSION_MAGIC 0xeaa42174U
#define EXTENSION_TAG_HWCAPS 1U
#define HWCAP_IS_EXTENSION (UINT64_C(1) << 62)

struct old_header {
    char magic[sizeof(OLD_MAGIC) - 1];
    uint32_t count;
};

struct old_entry {
    uint32_t flags, name, path;
};

struct new_header {
    char magic[sizeof(NEW_MAGIC) - 1];
    uint32_t count, strings_size, flags, extension, unused[3];
};

struct new_entry {
    struct old_entry base;
    uint32_t os_version;
    uint64_t hwcap;
};

struct extension_header {
    uint32_t magic, count;
};

struct extension_section {
    uint32_t tag, flags, offset, size;
};

static bool read_at(struct mapping bytes, size_t offset, void *out, size_t size)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return false;
    memcpy(out, bytes.data + offset, size);
    return true;
}

#define READ_AT(bytes, offset, out) read_at(bytes, offset, out, sizeof(*(out)))

static const char *string_at(struct mapping bytes, size_t offset)
{
    bool is_ended = offset < bytes.size && memchr(bytes.data + offset, 0, bytes.size - offset);
    return is_ended ? (const char *)bytes.data + offset : NULL;
}

static struct mapping bytes_from(struct mapping bytes, size_t offset)
{
    size_t start = offset < bytes.size ? offset : bytes.size;
    return (struct mapping){bytes.data + start, bytes.size - start};
}

/* The table of glibc-hwcaps folder names; its size is 0 when there is none. */
static struct extension_section find_hwcaps_section(struct mapping file, size_t offset)
{
    struct extension_header header;
    struct extension_section section;
    if (offset && READ_AT(file, offset, &header) && header.magic == EXTENSION_MAGIC) {
        offset += sizeof header;
        for (; header.count-- && READ_AT(file, offset, &section); offset += sizeof section)
            if (section.tag == EXTENSION_TAG_HWCAPS)
                return section;
    }
    return (struct extension_section){0};
}

static struct ld_cache_entry *add_entry(ld_cache_entry_list *entries, struct mapping strings,
                                        struct old_entry stored)
{
    struct ld_cache_entry *entry = NEW(struct ld_cache_entry);
    entry->name = string_at(strings, stored.name);
    entry->path = string_at(strings, stored.path);
    entry->flags = stored.flags;
    if (entry->name && entry->path)
        list_push(entries, entry);
    return entry;
}

/* Strings count from the new header, and the extension from the start of the file. */
static bool parse_new(struct mapping file, size_t start, ld_cache_entry_list *entries)
{
    struct mapping table = bytes_from(file, start);
    struct new_header header;
    if (!READ_AT(table, 0, &header) || memcmp(header.magic, NEW_MAGIC, sizeof header.magic) != 0)
        return false;
    struct extension_section folders = find_hwcaps_section(file, header.extension);
    struct new_entry stored;
    size_t offset = sizeof header;
    for (; header.count-- && READ_AT(table, offset, &stored); offset += sizeof stored) {
        struct ld_cache_entry *entry = add_entry(entries, table, stored.base);
        uint32_t name;
        size_t place = (uint32_t)stored.hwcap * sizeof name;
        if (!(stored.hwcap & HWCAP_IS_EXTENSION))
            entry->legacy_hwcaps = stored.hwcap;
        else if (place < folders.size && READ_AT(file, folders.offset + place, &name))
            entry->hwcaps = string_at(table, name);
    }
    return true;
}

ld_cache_entry_list ld_cache_parse(const void *data, size_t size)
{
    struct mapping file = {data, size};
    ld_cache_entry_list entries = {0};
    struct old_header header;
    if (parse_new(file, 0, &entries) || !READ_AT(file, 0, &header) ||
        memcmp(header.magic, OLD_MAGIC, sizeof header.magic) != 0)
        return entries;

    struct old_entry stored;
    size_t end = sizeof header + header.count * sizeof stored;
    size_t alignment = alignof(struct new_entry);
    if (end > size || parse_new(file, (end + alignment - 1) / alignment * alignment, &entries))
        return entries;
    for (size_t offset = sizeof header; offset < end && READ_AT(file, offset, &stored);
         offset += sizeof stored)
        add_entry(&entries, bytes_from(file, end), stored);
    return entries;
}

ld_cache_entry_list ld_cache_read(const char *path)
{
    size_t size;
    const char *data = disk_read(path, &size);
    return data ? ld_cache_parse(data, size) : (ld_cache_entry_list){0};
}
