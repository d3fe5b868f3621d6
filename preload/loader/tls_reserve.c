#include "preload/loader/tls_reserve.h"

#include "preload/loader/objects.h"
#include "preload/loader/twin.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/tunables.h"

/* The figures are glibc's, from elf/dl-tls.c and its tunables. */
enum {
    DEFAULT_OPTIONAL = 512,
    DEFAULT_NAMESPACES = 4,
    BYTES_PER_NAMESPACE = 288, /* an auditor counts as one */
    FIRST_RSEQ_SIZE = 32,
    SETTING_LENGTH_MAX = 128,
#if defined(__x86_64__)
    FIRST_OFFSET = 0,
    AREA_ALIGNMENT = 64,
#else
    FIRST_OFFSET = 16,
    AREA_ALIGNMENT = 32,
#endif
};

struct settings {
    const char *text;
    size_t namespaces;
    size_t optional;       /* in force */
    size_t users_optional; /* what would be in force untraced */
};

static size_t parse_number(const char *text)
{
    size_t base = string_after(text, "0x") ? 16 : text[0] == '0' ? 8 : 10;
    size_t number = 0;
    for (text += base == 16 ? 2 : 0; *text && *text != ':'; text++)
        number = number * base + (size_t)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
    return number;
}

/* The last setting stands. */
static struct settings settings_read(char *const *environment)
{
    const char *text = environment_get(environment, TUNABLES_VARIABLE);
    struct settings settings = {text ? text : "", DEFAULT_NAMESPACES, DEFAULT_OPTIONAL,
                                DEFAULT_OPTIONAL};
    for (text = settings.text; *text; text++) {
        const char *namespaces = string_after(text, "glibc.rtld.nns=");
        const char *optional = string_after(text, STATIC_TLS_TUNABLE "=");
        if (namespaces)
            settings.namespaces = parse_number(namespaces);
        if (optional)
            settings.optional = parse_number(optional);
        if (optional && !string_after(text, STATIC_TLS_OWN_SETTING))
            settings.users_optional = settings.optional;
    }
    return settings;
}

size_t tls_reserve_size(char *const *environment)
{
    struct settings settings = settings_read(environment);
    size_t has = settings.optional + BYTES_PER_NAMESPACE;
    size_t owes = settings.users_optional + AREA_ALIGNMENT;
    return has > owes ? has - owes : 0;
}

char *tls_reserve_enlarged(char *const *environment, size_t bytes)
{
    struct settings settings = settings_read(environment);
    size_t size = string_length(settings.text) + SETTING_LENGTH_MAX;
    char *entry = system_allocate_lasting(size);
    if (!entry)
        return NULL;
    struct string_builder builder = string_builder_over(entry, size);
    string_append(&builder, TUNABLES_VARIABLE "=");
    string_append(&builder, settings.text);
    string_append(&builder, settings.text[0] ? ":" : "");
    string_append(&builder, STATIC_TLS_OWN_SETTING);
    size_t optional = settings.users_optional + tls_reserve_size(environment) + bytes;
    for (int shift = 28; shift >= 0; shift -= 4)
        string_append_bytes(&builder, &"0123456789abcdef"[optional >> shift & 0xf], 1);
    return entry;
}

static size_t round_up(size_t number, size_t alignment)
{
    return alignment > 1 ? (number + alignment - 1) / alignment * alignment : number;
}

/* Offsets count away from the thread pointer: downwards on x86-64, upwards on aarch64. */
static size_t block_end(size_t from, const struct layout *block)
{
#if defined(__x86_64__)
    return round_up(from + block->tls_size, block->tls_alignment);
#else
    return round_up(from, block->tls_alignment) + block->tls_size;
#endif
}

/* From glibc 2.41, the kernel's area for restartable sequences is a block after the modules'. Its
 * size is 0 where it is not. */
static struct layout rseq_block(void)
{
    const ptrdiff_t *offset = objects_startup_symbol("__rseq_offset");
    const uint32_t *used = objects_startup_symbol("__rseq_size");
    if (!offset || !used || (NATIVE_MACHINE == EM_X86_64 ? *offset >= 0 : *offset <= 0))
        return (struct layout){0};
    if (*used <= FIRST_RSEQ_SIZE)
        return (struct layout){.tls_size = FIRST_RSEQ_SIZE, .tls_alignment = FIRST_RSEQ_SIZE};
    return (struct layout){.tls_size = *used, .tls_alignment = 2 * (size_t)FIRST_RSEQ_SIZE};
}

/* Untraced, the loader packs the start-up libraries' blocks, with small ones in the widest gap,
 * adds its surplus, and rounds up. */
static size_t untraced_room(const struct settings *settings)
{
    size_t used = FIRST_OFFSET, alignment = AREA_ALIGNMENT;
    struct range gap = {0};
    for (const struct object *object = objects_first(); object; object = object->next) {
        const struct layout *block = &object->layout;
        if (!object->startup || !block->tls_size)
            continue;
        if (NATIVE_MACHINE == EM_X86_64 && block->tls_alignment > alignment)
            alignment = block->tls_alignment;
        if (block_end(gap.start, block) <= gap.end) {
            gap.start = block_end(gap.start, block);
            continue;
        }
        struct range padding = {used, block_end(used, block) - block->tls_size};
        if (padding.end - padding.start > gap.end - gap.start)
            gap = padding;
        used = block_end(used, block);
    }
    struct layout rseq = rseq_block();
    used = block_end(used, &rseq);
    size_t surplus = settings->namespaces * BYTES_PER_NAMESPACE + settings->users_optional;
    return round_up(used + surplus, alignment) - used;
}

/* The part of the loader's private state that follows a field which libc describes to debuggers. */
struct loader_tls {
    const void *module_list;
    size_t startup_modules;
    size_t used;
    size_t optional_left;
};

/* A description is a size in bits, a count and an offset. */
static void *described_field(const void *structure, const char *name)
{
    const uint32_t *description = objects_startup_symbol(name);
    return structure && description ? (char *)structure + description[2] : NULL;
}

static size_t area_size(void)
{
    void (*describe)(size_t *, size_t *) = objects_startup_symbol("_dl_get_tls_static_info");
    const uint32_t *thread_size = objects_startup_symbol("_thread_db_sizeof_pthread");
    size_t size = 0, alignment = 0;
    if (!describe || !thread_size)
        return 0;
    describe(&size, &alignment);
    return NATIVE_MACHINE == EM_X86_64 ? size - *thread_size : size;
}

static size_t area_used(size_t size)
{
    size_t used = 0;
    for (const struct object *object = objects_first(); object; object = object->next) {
        if (!object->startup || !object->layout.tls_size)
            continue;
        const size_t *offset = described_field(object->map, "_thread_db_link_map_l_tls_offset");
        /* A block that is not static has the offset 0, or a negative one. */
        if (!offset || *offset == 0 || *offset > size)
            continue;
        size_t end = *offset + (NATIVE_MACHINE == EM_X86_64 ? 0 : object->layout.tls_size);
        used = end > used ? end : used;
    }
    return used;
}

/* Another auditor would take part untraced too, and the loader would then lay things out anew. */
static bool has_other_auditor(char *const *environment)
{
    const char *list = environment_get(environment, "LD_AUDIT");
    while (list && *list) {
        size_t length = string_span_until(list, ':'), own = sizeof PRELOAD_FILE - 1;
        if (length && (length < own || !string_after(list + length - own, PRELOAD_FILE)))
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}

/* The loader's counters are written only when they hold just what they are expected to. */
void tls_reserve_give_back(char *const *environment)
{
    struct settings settings = settings_read(environment);
    bool has_loan = twin_role() == ROLE_AUDITOR || settings.optional > settings.users_optional;
    if (!has_loan || has_other_auditor(environment))
        return;
    struct loader_tls *loader = described_field(objects_startup_symbol("_rtld_global"),
                                                "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list");
    size_t size = area_size(), used = area_used(size), room = untraced_room(&settings);
    struct layout rseq = rseq_block();
    if (!loader || !used || (loader->used != used && loader->used != block_end(used, &rseq)) ||
        loader->optional_left > settings.optional)
        return;
    if (size - loader->used > room)
        loader->used = size - room;
    loader->optional_left = settings.users_optional;
}
