#include "preload/driver/code.h"

#include "preload/driver/table.h"
#include "preload/fatbin.h"
#include "preload/runtime/strings.h"

enum {
    OPENING_SIZE = 2048, /* room for the comments that come before PTX's first directive */
    ENTRIES_MAX = 1024,
    PARTS_MAX = 16,
    SECTIONS_MAX = 32, /* .nv.compat is among the first */
    COMPAT_SECTION_MAX = 128,
    FIRST_SM_AFTER_ZSTD = 100,
};

/* A file, or else memory. */
struct source {
    const struct peephole *peephole;
    int descriptor;
    uintptr_t start;
    uint64_t size;
};

/* How many bytes could be read. */
static size_t source_read(const struct source *source, uint64_t offset, void *to, size_t size)
{
    if (offset >= source->size)
        return 0;
    if (size > source->size - offset)
        size = source->size - offset;
    if (source->descriptor < 0)
        return peephole_read_some(source->peephole, to, (const void *)(source->start + offset),
                                  size);
    return system_read_at(source->descriptor, to, size, offset) ? size : 0;
}

static struct source source_in_memory(const struct peephole *peephole, const void *data)
{
    return (struct source){peephole, -1, (uintptr_t)data, UINTPTR_MAX - (uintptr_t)data};
}

static void add_image(struct code_description *description, struct gpu_image image)
{
    struct record_module *record = &description->record;
    for (size_t index = 0; index < record->image_count; index++)
        if (memcmp(&record->images[index], &image, sizeof image) == 0)
            return;
    if (record->image_count == MODULE_IMAGES_MAX)
        record->flags |= MODULE_PARTIAL;
    else if (image.kind != GPU_IMAGE_OTHER)
        record->images[record->image_count++] = image;
}

static void add_to_fingerprint(struct code_description *description, const void *data, size_t size)
{
    description->fingerprint =
        table_mix(description->fingerprint, record_hash(RECORD_HASH_SEED, data, size));
}

/* False when no container starts there. */
static bool describe_container(const struct source *source, bool only_ptx,
                               struct code_description *description)
{
    unsigned char bytes[sizeof(struct fatbin_entry_header)];
    struct fatbin_header header;
    if (!fatbin_header_read(bytes, source_read(source, 0, bytes, sizeof header), &header))
        return false;
    uint64_t offset = header.header_size, left = header.entries_size;
    for (size_t count = 0; left > 0 && count < ENTRIES_MAX; count++) {
        struct fatbin_entry entry;
        if (source_read(source, offset, bytes, sizeof bytes) != sizeof bytes ||
            !fatbin_entry_read(bytes, left, &entry))
            break;
        if (!only_ptx || entry.image.kind == GPU_IMAGE_PTX)
            add_image(description, entry.image);
        if (entry.compression == FATBIN_ZSTD && entry.image.sm < FIRST_SM_AFTER_ZSTD)
            description->record.flags |= MODULE_ZSTD;
        add_to_fingerprint(description, bytes, sizeof bytes);
        offset += entry.header_size + entry.stored_size;
        left -= entry.header_size + entry.stored_size;
    }
    if (left > 0)
        description->record.flags |= MODULE_PARTIAL;
    return true;
}

/* Separately compiled code is linked for some GPUs, and keeps its PTX in the parts. */
static bool describe_wrapper(const struct source *source, struct code_description *description)
{
    struct fatbin_wrapper wrapper = {0};
    if (source->descriptor >= 0 ||
        source_read(source, 0, &wrapper, sizeof wrapper) < offsetof(struct fatbin_wrapper, parts) ||
        wrapper.magic != FATBIN_WRAPPER_MAGIC)
        return false;
    struct source container = source_in_memory(source->peephole, wrapper.container);
    if (!describe_container(&container, false, description))
        description->record.flags |= MODULE_PARTIAL;
    if (wrapper.version != FATBIN_WRAPPER_WITH_PARTS)
        return true;
    struct source parts = source_in_memory(source->peephole, wrapper.parts);
    for (size_t index = 0; index < PARTS_MAX; index++) {
        const void *part = NULL;
        if (source_read(&parts, index * sizeof part, &part, sizeof part) != sizeof part || !part)
            break;
        container = source_in_memory(source->peephole, part);
        describe_container(&container, true, description);
    }
    return true;
}

/* As cubin_sections_say_exact, for a cubin that cannot be read in place. */
static bool sections_say_exact(const struct source *source)
{
    Elf64_Ehdr header = {0};
    source_read(source, 0, &header, sizeof header);
    for (size_t index = 0; index < header.e_shnum && index < SECTIONS_MAX; index++) {
        Elf64_Shdr section = {0};
        source_read(source, header.e_shoff + index * sizeof section, &section, sizeof section);
        if (section.sh_type != CUBIN_SECTION_COMPAT)
            continue;
        unsigned char bytes[COMPAT_SECTION_MAX];
        size_t size = section.sh_size < sizeof bytes ? section.sh_size : sizeof bytes;
        return cubin_attributes_say_exact(bytes,
                                          source_read(source, section.sh_offset, bytes, size), 0);
    }
    return false;
}

static enum code_format describe_source(const struct source *source,
                                        struct code_description *description)
{
    if (describe_wrapper(source, description) || describe_container(source, false, description))
        return CODE_FATBIN;
    char opening[OPENING_SIZE] = "";
    size_t size = source_read(source, 0, opening, sizeof opening);
    struct gpu_image image;
    if (cubin_describe(opening, size, &image)) {
        if (opening[EI_ABIVERSION] >= CUBIN_NEW_ABI && sections_say_exact(source))
            image.variant = GPU_VARIANT_EXACT;
        add_image(description, image);
        add_to_fingerprint(description, opening, sizeof(Elf64_Ehdr));
        return CODE_CUBIN;
    }
    if (!ptx_describe(opening, size, &image))
        return CODE_UNKNOWN;
    add_image(description, image);
    add_to_fingerprint(description, opening, string_length_within(opening, size));
    return CODE_PTX;
}

static void describe_file(struct code_description *description)
{
    /* Merely opening a FIFO or a device could change what the driver reads from it. */
    struct stat status = {0};
    if (!system_stat(description->path, &status) || !S_ISREG(status.st_mode))
        return;
    struct source source = {.descriptor = system_open_to_read(description->path),
                            .size = (uint64_t)status.st_size};
    if (source.descriptor < 0)
        return;
    description->record.format = describe_source(&source, description);
    system_descriptor_path(source.descriptor, description->path);
    system_close(source.descriptor);
}

void code_describe(struct code code, struct code_description *description)
{
    struct peephole peephole;
    if (!peephole_open(&peephole))
        return;
    if (code.path) {
        description->record.flags |= MODULE_FROM_FILE;
        peephole_read_string(&peephole, description->path, sizeof description->path, code.path);
        describe_file(description);
        add_to_fingerprint(description, description->path, string_length(description->path));
    } else {
        struct source source = source_in_memory(&peephole, code.data);
        if (code.size)
            source.size = code.size;
        description->record.format = describe_source(&source, description);
    }
    peephole_close(&peephole);
}
