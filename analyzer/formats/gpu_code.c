#include "formats/gpu_code.h"

#include <ar.h>
#include <ctype.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#define LINKED_SECTION ".nv_fatbin"
#define RELOCATABLE_SECTION "__nv_relfatbin"

enum {
    /* Reading a header maps the pages around it, which adds up to most of a big library. */
    RELEASE_STRIDE = 16 << 20
};

struct scan {
    const struct elf_file *file;
    const struct gpu_code_visitor *visitor;
    struct elf_bytes contents;
    const unsigned char *released_up_to;
    const char *damage;
};

PRINTF_LIKE(2) static void note_damage(struct scan *scan, const char *format, ...)
{
    if (scan->damage)
        return;
    va_list arguments;
    va_start(arguments, format);
    scan->damage = text_vformat(format, arguments);
    va_end(arguments);
}

static void release_behind(struct scan *scan, const unsigned char *position)
{
    if (position < scan->released_up_to)
        scan->released_up_to = position;
    struct elf_bytes behind = {scan->released_up_to, position - scan->released_up_to};
    if (behind.size >= RELEASE_STRIDE) {
        elf_release(scan->file, behind);
        scan->released_up_to = position;
    }
}

static bool starts_with(struct elf_bytes bytes, const void *magic, size_t size)
{
    return bytes.size >= size && memcmp(bytes.data, magic, size) == 0;
}

static struct elf_bytes bytes_from(struct elf_bytes bytes, const unsigned char *start)
{
    return (struct elf_bytes){start, bytes.size - (size_t)(start - bytes.data)};
}

static void end_fatbin(const struct scan *scan, bool is_link_input)
{
    if (scan->visitor->fatbin_end)
        scan->visitor->fatbin_end(scan->visitor->context, is_link_input);
}

static void visit_entries(struct scan *scan, struct fatbin_walk *walk, bool is_link_input)
{
    bool has_images = false;
    for (struct fatbin_entry entry; fatbin_next(walk, &entry);) {
        if (entry.image.kind != GPU_IMAGE_OTHER) {
            scan->visitor->image(scan->visitor->context, &entry);
            has_images = true;
        }
        release_behind(scan, walk->next);
    }
    if (has_images)
        end_fatbin(scan, is_link_input);
}

enum region {
    REGION_FATBINS, /* nothing but fatbins and padding */
    REGION_LINK_INPUTS,
    REGION_UNKNOWN, /* where the magic number may also occur by chance */
};

static void scan_region(struct scan *scan, struct elf_bytes bytes, enum region region)
{
    const uint32_t magic = htole32(FATBIN_MAGIC);
    while (bytes.size > 0) {
        size_t offset = (size_t)(bytes.data - scan->contents.data);
        struct fatbin_walk walk;
        if (*bytes.data == 0 && region != REGION_UNKNOWN) {
            bytes = bytes_from(bytes, bytes.data + 1);
        } else if (fatbin_open(bytes.data, bytes.size, &walk)) {
            visit_entries(scan, &walk, region == REGION_LINK_INPUTS);
            if (walk.is_damaged && region != REGION_UNKNOWN)
                note_damage(scan, "the fatbin at byte %zu is cut short or corrupt", offset);
            bytes = bytes_from(bytes, walk.next);
        } else {
            if (region != REGION_UNKNOWN)
                note_damage(scan, "the fatbin header at byte %zu is cut short or corrupt", offset);
            elf_read_ahead(scan->file);
            const unsigned char *next =
                memmem(bytes.data + 1, bytes.size - 1, &magic, sizeof magic);
            bytes = next ? bytes_from(bytes, next) : (struct elf_bytes){0};
        }
    }
}

static void scan_sections(struct scan *scan, const struct elf_file *object)
{
    bool is_linked = object->type != ET_REL && elf_section(object, LINKED_SECTION).size > 0;
    uint64_t scanned = 0;
    for (size_t i = 0, count = elf_section_count(object); i < count; i++) {
        struct elf_section section;
        if (!elf_section_at(object, i, &section)) {
            note_damage(scan, "its section headers are corrupt");
            continue;
        }
        bool is_relocatable = text_equal(section.name, RELOCATABLE_SECTION);
        if (!is_relocatable && !text_equal(section.name, LINKED_SECTION))
            continue;
        scanned += section.bytes.size;
        if (scanned > object->size) {
            note_damage(scan, "its sections overlap");
            return;
        }
        if (section.is_cut)
            note_damage(scan, "truncated: %s goes past the end of the file", section.name);
        scan_region(scan, section.bytes,
                    is_linked && is_relocatable ? REGION_LINK_INPUTS : REGION_FATBINS);
    }
}

static void scan_host_code(struct scan *scan, const struct elf_file *object)
{
    if (object->state == ELF_TRUNCATED)
        note_damage(scan, "truncated: %" PRIu64 " bytes of at least %" PRIu64, object->size,
                    object->expected_size);
    else if (object->state == ELF_CORRUPT)
        note_damage(scan, "its ELF header is corrupt");
    else if (object->lacks_sections)
        note_damage(scan, "truncated: its section headers are cut off");
    if (elf_section_count(object) > 0)
        scan_sections(scan, object);
    else
        scan_region(scan, elf_contents(object), REGION_UNKNOWN);
}

/* False when the header is not that of a member. */
static bool member_size(struct elf_bytes bytes, uint64_t *size)
{
    struct ar_hdr header;
    if (bytes.size < sizeof header)
        return false;
    memcpy(&header, bytes.data, sizeof header);
    *size = 0;
    size_t digits = 0;
    for (; digits < sizeof header.ar_size && isdigit((unsigned char)header.ar_size[digits]);
         digits++)
        *size = *size * 10 + (uint64_t)(header.ar_size[digits] - '0');
    return digits > 0 && memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) == 0;
}

static enum gpu_file_kind scan_contents(struct scan *scan, const struct elf_file *file);

static void scan_archive(struct scan *scan)
{
    struct elf_bytes rest = bytes_from(scan->contents, scan->contents.data + SARMAG);
    while (rest.size > 0) {
        uint64_t size;
        if (!member_size(rest, &size) || size > rest.size - sizeof(struct ar_hdr)) {
            note_damage(scan, "the archive member at byte %zu is cut short or corrupt",
                        scan->contents.size - rest.size);
            return;
        }
        const unsigned char *start = rest.data + sizeof(struct ar_hdr);
        struct elf_file *member = elf_open_bytes(start, size);
        /* The symbol index and the table of names are members too, with any first bytes. */
        if (rest.data[0] != '/' || isdigit(rest.data[1]))
            scan_contents(scan, member);
        elf_close(member);
        rest = bytes_from(rest, start + size);
        if (size % 2 != 0 && rest.size > 0)
            rest = bytes_from(rest, rest.data + 1);
        release_behind(scan, rest.data);
    }
}

static void visit_bare_image(const struct scan *scan, struct elf_bytes bytes,
                             struct gpu_image image)
{
    struct fatbin_entry entry = {.image = image, .stored_size = bytes.size, .payload = bytes.data};
    scan->visitor->image(scan->visitor->context, &entry);
    end_fatbin(scan, false);
}

static enum gpu_file_kind scan_contents(struct scan *scan, const struct elf_file *file)
{
    const uint32_t fatbin_magic = htole32(FATBIN_MAGIC);
    struct elf_bytes bytes = elf_contents(file);
    struct gpu_image image;
    if (cubin_describe(bytes.data, bytes.size, &image)) {
        uint64_t declared = cubin_declared_size(bytes.data, bytes.size);
        if (declared > bytes.size)
            note_damage(scan, "truncated: %zu bytes of at least %" PRIu64, bytes.size, declared);
        else
            visit_bare_image(scan, bytes, image);
        return GPU_FILE_CUBIN;
    }
    if (starts_with(bytes, ELFMAG, SELFMAG)) {
        scan_host_code(scan, file);
        return GPU_FILE_HOST_CODE;
    }
    if (starts_with(bytes, &fatbin_magic, sizeof fatbin_magic)) {
        scan_region(scan, bytes, REGION_FATBINS);
        return GPU_FILE_FATBIN;
    }
    if (!ptx_describe(bytes.data, bytes.size, &image))
        return GPU_FILE_OTHER;
    visit_bare_image(scan, bytes, image);
    return GPU_FILE_PTX;
}

struct gpu_code_scan gpu_code_scan(const struct elf_file *file,
                                   const struct gpu_code_visitor *visitor)
{
    struct elf_bytes contents = elf_contents(file);
    struct scan scan = {file, visitor, contents, .released_up_to = contents.data};
    enum gpu_file_kind kind = GPU_FILE_ARCHIVE;
    if (starts_with(contents, ARMAG, SARMAG))
        scan_archive(&scan);
    else
        kind = scan_contents(&scan, file);
    return (struct gpu_code_scan){kind, scan.damage};
}
