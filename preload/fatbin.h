/* Walks a fatbin's headers, under the same rules as gpu_image.h. NVIDIA does not document the
 * layout; docs/inspect.md gives it as found in the output of CUDA 10.2 to 13. */
#pragma once

#include "gpu_image.h"

#define FATBIN_WRAPPER_MAGIC UINT32_C(0x466243B1)
#define FATBIN_MAGIC UINT32_C(0xBA55ED50)

enum {
    FATBIN_VERSION = 1,
    FATBIN_WRAPPER_WITH_PARTS = 2,
    FATBIN_FLAG_LZ4 = 0x2000,
    FATBIN_FLAG_ZSTD = 0x8000,
    FATBIN_FLAG_EXACT = 0x100000,
    FATBIN_FLAG_FAMILY = 0x200000,
};

/* What a runtime hands to the driver. It exists only in memory. */
struct fatbin_wrapper {
    uint32_t magic;
    uint32_t version;
    const void *container;
    const void *const *parts; /* FATBIN_WRAPPER_WITH_PARTS: more containers, then NULL */
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t entries_size;
};

struct fatbin_entry_header {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t stored_size;
    uint32_t compressed_size;
    uint32_t unused_20;
    uint16_t isa_minor;
    uint16_t isa_major;
    uint32_t sm;
    uint64_t unused_32;
    uint64_t flags;
    uint64_t unused_48;
    uint64_t uncompressed_size;
};

enum fatbin_compression {
    FATBIN_UNCOMPRESSED,
    FATBIN_LZ4,
    FATBIN_ZSTD,
};

struct fatbin_entry {
    struct gpu_image image;
    enum fatbin_compression compression;
    uint64_t header_size;
    uint64_t stored_size; /* with padding: the next entry follows it */
    uint64_t compressed_size;
    uint64_t uncompressed_size;
    const unsigned char *payload; /* set by fatbin_next */
};

/* False when no container starts at `data`. Reads only a struct fatbin_header. */
static inline bool fatbin_header_read(const void *data, size_t size, struct fatbin_header *header)
{
    header->magic = BYTES_FIELD(data, size, 0, struct fatbin_header, magic);
    header->version = BYTES_FIELD(data, size, 0, struct fatbin_header, version);
    header->header_size = BYTES_FIELD(data, size, 0, struct fatbin_header, header_size);
    header->entries_size = BYTES_FIELD(data, size, 0, struct fatbin_header, entries_size);
    return size >= sizeof *header && header->magic == FATBIN_MAGIC &&
           header->version == FATBIN_VERSION && header->header_size >= sizeof *header;
}

static inline struct gpu_image fatbin_entry_image(const void *data, size_t size)
{
    uint16_t kind = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, kind);
    uint64_t flags = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, flags);
    bool is_known = kind == GPU_IMAGE_PTX || kind == GPU_IMAGE_SASS || kind == GPU_IMAGE_LTO;
    struct gpu_image image = {
        .kind = is_known ? kind : GPU_IMAGE_OTHER,
        .variant = flags & FATBIN_FLAG_EXACT    ? GPU_VARIANT_EXACT
                   : flags & FATBIN_FLAG_FAMILY ? GPU_VARIANT_FAMILY
                                                : GPU_VARIANT_PORTABLE,
        .sm = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, sm),
    };
    if (kind == GPU_IMAGE_PTX) {
        image.isa_major = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, isa_major);
        image.isa_minor = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, isa_minor);
    }
    return image;
}

/* Reads only a struct fatbin_entry_header. False unless the entry, payload and all, fits in the
 * `size` bytes that are left of its container. */
static inline bool fatbin_entry_read(const void *data, size_t size, struct fatbin_entry *entry)
{
    uint64_t flags = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, flags);
    *entry = (struct fatbin_entry){
        .image = fatbin_entry_image(data, size),
        .compression = flags & FATBIN_FLAG_ZSTD  ? FATBIN_ZSTD
                       : flags & FATBIN_FLAG_LZ4 ? FATBIN_LZ4
                                                 : FATBIN_UNCOMPRESSED,
        .header_size = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, header_size),
        .stored_size = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, stored_size),
        .compressed_size = BYTES_FIELD(data, size, 0, struct fatbin_entry_header, compressed_size),
        .uncompressed_size =
            BYTES_FIELD(data, size, 0, struct fatbin_entry_header, uncompressed_size),
    };
    return entry->header_size >= sizeof(struct fatbin_entry_header) && entry->header_size <= size &&
           entry->stored_size <= size - entry->header_size;
}

/* The entries of one container. */
struct fatbin_walk {
    const unsigned char *next;
    uint64_t left;
    bool is_damaged; /* cut short, or an entry makes no sense; final once fatbin_next is false */
};

/* False when no container starts at `data`. `size` bytes can be read, maybe past its end. */
static inline bool fatbin_open(const void *data, size_t size, struct fatbin_walk *walk)
{
    struct fatbin_header header;
    if (!fatbin_header_read(data, size, &header) || header.header_size > size)
        return false;
    uint64_t held = size - header.header_size;
    walk->next = (const unsigned char *)data + header.header_size;
    walk->is_damaged = header.entries_size > held;
    walk->left = walk->is_damaged ? held : header.entries_size;
    return true;
}

/* Gives entries of GPU_IMAGE_OTHER too. After the last, `walk->next` is where reading stopped. */
static inline bool fatbin_next(struct fatbin_walk *walk, struct fatbin_entry *entry)
{
    if (walk->left == 0)
        return false;
    if (!fatbin_entry_read(walk->next, walk->left, entry)) {
        walk->is_damaged = true;
        return false;
    }
    entry->payload = walk->next + entry->header_size;
    walk->next = entry->payload + entry->stored_size;
    walk->left -= entry->header_size + entry->stored_size;
    return true;
}
