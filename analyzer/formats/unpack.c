#include "formats/unpack.h"

#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "base/pool.h"
#include "base/text.h"

enum {
    LARGEST_IMAGE = 1 << 30,
    LARGEST_PLACEHOLDER = 16 << 10,
    /* One byte of an LZ4 block stands for at most this many. */
    LZ4_BEST_RATIO = 255,
};

/* Why an image cannot be unpacked, as far as its header tells; NULL when it may be. */
static const char *refusal(const struct fatbin_entry *entry)
{
    if (entry->image.kind == GPU_IMAGE_LTO)
        return "LTO IR is stored scrambled";
    if (entry->compression == FATBIN_UNCOMPRESSED)
        return entry->compressed_size ? "it is compressed by an unknown method" : NULL;
    if (entry->uncompressed_size > LARGEST_IMAGE)
        return "it would unpack to more than the limit of 1 GiB";
    if (entry->compressed_size > entry->stored_size || entry->compressed_size > INT32_MAX ||
        (entry->compression == FATBIN_LZ4 &&
         entry->uncompressed_size > entry->compressed_size * LZ4_BEST_RATIO))
        return "the sizes in its header are corrupt";
    return NULL;
}

uint64_t unpack_size(const struct fatbin_entry *entry)
{
    if (refusal(entry))
        return 0;
    return entry->compression == FATBIN_UNCOMPRESSED ? entry->stored_size
                                                     : entry->uncompressed_size;
}

static struct elf_bytes decompress(const struct fatbin_entry *entry)
{
    size_t size = entry->uncompressed_size;
    unsigned char *data = pool_alloc(size);
    bool is_whole =
        entry->compression == FATBIN_ZSTD
            ? ZSTD_decompress(data, size, entry->payload, entry->compressed_size) == size
            : LZ4_decompress_safe((const char *)entry->payload, (char *)data,
                                  (int)entry->compressed_size, (int)size) == (int)size;
    return is_whole ? (struct elf_bytes){data, size} : (struct elf_bytes){0};
}

struct elf_bytes unpack_image(const struct fatbin_entry *entry, const char **error)
{
    *error = refusal(entry);
    if (*error)
        return (struct elf_bytes){0};
    struct elf_bytes bytes = {entry->payload, entry->stored_size};
    if (entry->compression != FATBIN_UNCOMPRESSED)
        bytes = decompress(entry);
    if (!bytes.data)
        *error = "its compressed data is corrupt";
    else if (entry->image.kind == GPU_IMAGE_PTX)
        bytes.size = strnlen((const char *)bytes.data, bytes.size);
    return bytes;
}

static bool cubin_is_without_functions(struct elf_bytes bytes)
{
    struct elf_file *cubin = elf_open_bytes(bytes.data, bytes.size);
    size_t count = elf_section_count(cubin), index = 0;
    struct elf_section section;
    while (elf_section_at(cubin, index, &section) && !text_starts_with(section.name, ".text"))
        index++;
    elf_close(cubin);
    return count > 0 && index == count;
}

bool unpack_is_placeholder(const struct fatbin_entry *entry)
{
    if (unpack_size(entry) > LARGEST_PLACEHOLDER)
        return false;
    struct pool *outer = pool_use(pool_create());
    const char *error;
    struct elf_bytes bytes = unpack_image(entry, &error);
    /* Every PTX function has a body in braces. */
    bool is_placeholder =
        bytes.data && (entry->image.kind == GPU_IMAGE_PTX ? !memchr(bytes.data, '{', bytes.size)
                                                          : cubin_is_without_functions(bytes));
    pool_destroy(pool_use(outer));
    return is_placeholder;
}
