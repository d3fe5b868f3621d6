#include "preload/loader/static_tls.h"

#include "preload/loader/tls_reserve.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#define AUDITORS "LD_AUDIT"

enum {
    BLOCK_ALIGNMENT = 64,
    AWAITED_MAX = 1024,
};

static bool is_running(const char *path)
{
    struct record_identity file = system_path_identity(path);
    struct record_identity running = system_path_identity("/proc/self/exe");
    return file.inode && file.inode == running.inode && file.device == running.device;
}

/* The path that was executed, which names the process, unless that was a script. */
static const char *program_path(char *const *environment_end)
{
    for (const Elf64_auxv_t *entry = (const void *)(environment_end + 1); entry->a_type; entry++)
        if (entry->a_type == AT_EXECFN && is_running((const char *)entry->a_un.a_val))
            return (const char *)entry->a_un.a_val;
    return objects_first()->path;
}

/* `entry` takes the place of the variable that starts with `prefix`. */
static void restart(struct start_block start, const char *prefix, char *entry)
{
    size_t count = 0;
    while (start.environment[count])
        count++;
    const char *path = program_path(start.environment + count);
    char **changed = system_allocate_lasting((count + 2) * sizeof *changed);
    /* When ld.so is the command, its own options are gone from the arguments. */
    if (!changed || !entry || !is_running(path))
        return;
    char **next = changed;
    for (size_t index = 0; index < count; index++)
        if (!string_after(start.environment[index], prefix))
            *next++ = start.environment[index];
    *next = entry;
    record_write(RECORD_RESTART, NULL, 0, NULL, 0);
    SYSTEM_CALL(SYS_execve, path, start.arguments, changed);
}

/* NULL when the list does not name the tracer. */
static char *auditors_without_tracer(const char *auditors)
{
    size_t size = string_length(auditors) + sizeof AUDITORS "=:";
    char *entry = string_contains(auditors, PRELOAD_FILE) ? system_allocate_lasting(size) : NULL;
    if (!entry)
        return NULL;
    struct string_builder builder = string_builder_over(entry, size);
    string_append(&builder, AUDITORS "=");
    while (*auditors) {
        size_t length = string_span_until(auditors, ':');
        struct string_builder before = builder;
        length += auditors[length] == ':';
        string_append_bytes(&builder, auditors, length);
        if (string_contains(entry + before.length, PRELOAD_FILE))
            builder = before;
        entry[builder.length] = '\0';
        auditors += length;
    }
    return entry;
}

static void restart_unaudited(struct start_block start)
{
    const char *auditors = environment_get(start.environment, AUDITORS);
    if (auditors)
        restart(start, AUDITORS "=", auditors_without_tracer(auditors));
}

static void make_room_for(struct object *object, struct start_block start)
{
    static size_t needed;

    if (object->in_static_tls || object == objects_first())
        return;
    object->in_static_tls = true;
    size_t alignment = object->layout.tls_alignment;
    if (alignment > BLOCK_ALIGNMENT && alignment > objects_first()->layout.tls_alignment)
        restart_unaudited(start);

    needed += object->layout.tls_size + alignment;
    if (needed > tls_reserve_size(start.environment))
        restart(start, TUNABLES_VARIABLE "=", tls_reserve_enlarged(start.environment, needed));
}

static bool make_room_for_variable(const char *name, struct start_block start)
{
    struct object *object = objects_first();
    while (object && !(object->layout.tls_size && object_symbol(object, name)))
        object = object->next;
    if (object)
        make_room_for(object, start);
    return object;
}

static bool has_descriptor(struct relocations table)
{
    for (size_t index = 0; index < table.count; index++)
        if (ELF64_R_TYPE(table.entries[index].r_info) == RELOCATION_TLS_DESCRIPTOR)
            return true;
    return false;
}

/* The loader makes a block static, where it fits, for a descriptor: the default on aarch64. */
static bool takes_spare_room(const struct object *object, const struct image *image)
{
    return object->layout.tls_size && object->layout.tls_alignment <= BLOCK_ALIGNMENT &&
           (has_descriptor(image->functions) || has_descriptor(image->data));
}

/* The reference decides: any object's variable is static once another refers to it that way. */
void static_tls_make_room(struct object *object, struct start_block start)
{
    static const char *awaited[AWAITED_MAX];
    static size_t awaited_count;

    for (size_t index = awaited_count; object->layout.tls_size && index-- > 0;)
        if (make_room_for_variable(awaited[index], start))
            awaited[index] = awaited[--awaited_count];

    struct image image = object_image(object);
    if (takes_spare_room(object, &image))
        make_room_for(object, start);
    for (size_t index = 0; index < image.data.count; index++) {
        uint64_t info = image.data.entries[index].r_info;
        if (ELF64_R_TYPE(info) != RELOCATION_STATIC_TLS)
            continue;
        const Elf64_Sym *symbol = &image.symbols[ELF64_R_SYM(info)];
        const char *name = image.strings + symbol->st_name;
        if (ELF64_R_SYM(info) == STN_UNDEF || symbol->st_shndx != SHN_UNDEF)
            make_room_for(object, start);
        else if (!make_room_for_variable(name, start) && awaited_count < AWAITED_MAX)
            awaited[awaited_count++] = name;
    }
    /* Its variables are now allocated at first use, by a malloc that may use them. */
    if (object != objects_first() && !object->in_static_tls && image_symbol(&image, "malloc"))
        restart_unaudited(start);
}
