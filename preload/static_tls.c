#include "preload/static_tls.h"

#include "preload/process.h"
#include "preload/strings.h"
#include "preload/system.h"
#include "preload/writer.h"

#define TUNABLES "GLIBC_TUNABLES"

enum {
    DEFAULT_RESERVE = 512,
    SETTING_LENGTH_MAX = 128,
};

static size_t parse_number(const char *text)
{
    size_t base = string_after(text, "0x") ? 16 : 10;
    size_t number = 0;
    for (text += base == 16 ? 2 : 0; *text && *text != ':'; text++)
        number = number * base + (size_t)(*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
    return number;
}

/* The last setting stands. */
static size_t current_reserve(const char *tunables)
{
    size_t reserve = DEFAULT_RESERVE;
    for (; *tunables; tunables++) {
        const char *value = string_after(tunables, STATIC_TLS_TUNABLE "=");
        if (value)
            reserve = parse_number(value);
    }
    return reserve;
}

static char *tunables_with_reserve(const char *tunables, size_t reserve)
{
    size_t size = string_length(tunables) + SETTING_LENGTH_MAX;
    char *entry = system_allocate_lasting(size);
    if (!entry)
        return NULL;
    struct string_builder builder = string_builder_over(entry, size);
    string_append(&builder, TUNABLES "=");
    string_append(&builder, tunables);
    string_append(&builder, tunables[0] ? ":" : "");
    string_append(&builder, STATIC_TLS_TUNABLE "=");
    string_append_number(&builder, reserve);
    return entry;
}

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

static void restart(char *const *arguments, char *const *environment, char *tunables)
{
    size_t count = 0;
    while (environment[count])
        count++;
    const char *path = program_path(environment + count);
    char **changed = system_allocate_lasting((count + 2) * sizeof *changed);
    /* When ld.so is the command, its own options are gone from the arguments. */
    if (!changed || !tunables || !is_running(path))
        return;
    char **next = changed;
    for (size_t index = 0; index < count; index++)
        if (!string_after(environment[index], TUNABLES "="))
            *next++ = environment[index];
    *next = tunables;
    record_write(RECORD_RESTART, NULL, 0, NULL, 0);
    SYSTEM_CALL(SYS_execve, path, arguments, changed);
}

void static_tls_make_room(const struct object *object, struct start_block start)
{
    static size_t needed;

    if (object == objects_first() || !object->layout.tls_size)
        return;
    struct image image = object_image(object);
    if (!image_needs_static_tls(&image))
        return;
    needed += object->layout.tls_size;
    const char *tunables = environment_get(start.environment, TUNABLES);
    tunables = tunables ? tunables : "";
    size_t reserve = current_reserve(tunables);
    if (needed > reserve)
        restart(start.arguments, start.environment,
                tunables_with_reserve(tunables, reserve + needed));
}
