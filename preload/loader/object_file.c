#include "preload/loader/object_file.h"

#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"

enum {
    MAPS_SIZE_MAX = 16 << 20
};

static char real_path[PATH_MAX];
static char opened_path[PATH_MAX];

static const char *absolute_path(const char *name)
{
    if (name[0] == '/' || !name[0] || SYSTEM_CALL(SYS_getcwd, opened_path, PATH_MAX) <= 0)
        return name;
    struct string_builder path = {opened_path, PATH_MAX, string_length(opened_path)};
    string_append(&path, path.length > 1 ? "/" : "");
    string_append(&path, string_after(name, "./") ? name + 2 : name);
    return opened_path;
}

/* False unless `path` still leads to a file that is laid out like the mapped one. */
static bool describe_from(const char *path, const struct link_map *map, struct object_file *file)
{
    int descriptor = system_open_to_read(path);
    if (descriptor < 0)
        return false;
    struct stat status = {0};
    struct layout layout;
    bool matches = layout_read(descriptor, &layout) == LAYOUT_READ &&
                   map->l_addr + layout.dynamic == (uintptr_t)map->l_ld &&
                   SYSTEM_CALL(SYS_fstat, descriptor, &status) == 0;
    if (matches) {
        file->identity = system_identity(&status);
        file->layout = layout;
        file->path = system_descriptor_path(descriptor, real_path) ? real_path : file->opened;
    }
    system_close(descriptor);
    return matches;
}

static uintptr_t parse_hexadecimal(const char **cursor)
{
    uintptr_t number = 0;
    for (char digit; (digit = **cursor) && digit != '-' && digit != ' '; ++*cursor)
        number = number * 16 + (uintptr_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    return number;
}

/* Each line is "start-end ...", and nothing before the path has a slash. */
static bool maps_find_path(char *maps, uintptr_t address)
{
    for (char *line = maps; *line;) {
        size_t length = string_span_until(line, '\n');
        if (!line[length])
            break;
        line[length] = '\0';
        const char *cursor = line;
        struct range range = {.start = parse_hexadecimal(&cursor)};
        cursor += *cursor == '-';
        range.end = parse_hexadecimal(&cursor);
        if (range_holds(range, address)) {
            struct string_builder path = string_builder_over(real_path, sizeof real_path);
            string_append(&path, cursor + string_span_until(cursor, '/'));
            return path.length > 0;
        }
        line += length + 1;
    }
    return false;
}

static bool mapping_path(const void *address)
{
    char *maps = system_allocate(MAPS_SIZE_MAX);
    if (!maps)
        return false;
    system_read_file("/proc/self/maps", maps, MAPS_SIZE_MAX - 1);
    bool found = maps_find_path(maps, (uintptr_t)address);
    system_release(maps, MAPS_SIZE_MAX);
    return found;
}

struct object_file object_file_find(const struct link_map *map, bool is_program)
{
    /* The kernel's vDSO has a name but no file, and on old loaders not even a name. */
    const char *name = map->l_name;
    if (!is_program &&
        (!name[0] || string_after(name, "linux-vdso.so") || string_after(name, "linux-gate.so")))
        return (struct object_file){.path = "", .opened = ""};

    struct object_file file = {.opened = absolute_path(name)};
    file.path = file.opened;
    if (describe_from(is_program ? "/proc/self/exe" : name, map, &file))
        return file;
    /* It was deleted, the directory has changed, or ld.so was run as the command. */
    if (!mapping_path(map->l_ld))
        return file;
    file.path = real_path;
    if (name[0] != '/')
        file.opened = real_path;
    describe_from(real_path, map, &file);
    return file;
}
