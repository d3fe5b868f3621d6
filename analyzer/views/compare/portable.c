#include "views/compare/portable.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"

enum {
    SHORTEST_HASH = 16,
    FIRST_PROCESSES = 16, /* the program is among these, after any wrapper such as env or sh */
};

/* The names that mkstemp(3), mktemp(1), Python's tempfile, PyInstaller and libffi make up. */
static const char temporary_patterns[] = "tmp?????? tmp???????? tmp????????.* tmp.?????????? "
                                         "_MEI?????? ffi??????";

static const char *without_hashes(const char *name)
{
    struct buffer result = {0};
    while (*name) {
        size_t length = 0, digits = 0;
        for (; isalnum((unsigned char)name[length]); length++)
            digits += isdigit((unsigned char)name[length]) != 0;
        if (length >= SHORTEST_HASH && digits > 2)
            buffer_add_char(&result, '*');
        else
            buffer_add_bytes(&result, name, length += !length);
        name += length;
    }
    return buffer_text(&result);
}

const char *portable_names(const struct trace *trace, const char *path)
{
    string_list names = text_split(path, "/");
    list_each (name, &names) {
        bool is_made_up = text_matches_any(name, temporary_patterns) ||
                          (*name && text_equal(name, trace->run.host));
        names.items[name_index] = is_made_up ? "*" : without_hashes(name);
    }
    return text_join(&names, "/");
}

/* A system's own folders are the same everywhere, and a library inside one is not "the project's".
 */
static const char *within(const char *path, const char *prefix, const char *alias)
{
    bool is_system = text_matches_any(prefix, "/ /usr /usr/local /opt");
    const char *rest = is_system ? NULL : path_relative(path, prefix);
    return rest ? path_join(alias, rest) : NULL;
}

/* The folder of the program, or the one above its bin. */
static const char *program_prefix(const struct trace *trace, const char *path)
{
    list_each (process, &trace->processes) {
        if (process_index == FIRST_PROCESSES)
            break;
        const char *folder = path_parent(process->executable);
        if (text_equal(path_name(folder), "bin"))
            folder = path_parent(folder);
        if (within(path, folder, ""))
            return folder;
    }
    return NULL;
}

static const char *without_prefix(const struct trace *trace, const char *path)
{
    const char *short_path = NULL;
    list_each (environment, &trace->environments)
        if (environment->used && !short_path)
            short_path = within(path, environment->prefix, "<env>");
    const struct file *file = trace_file(trace, path);
    const struct package *package = trace_owner(trace, path);
    const struct run *run = &trace->run;
    const char *home = path_is_inside(path, run->real_home) ? run->real_home : run->home;
    const char *const prefixes[][2] = {
        {file ? file->toolkit : NULL, "<toolkit>"},
        {package ? package->root : NULL, "<packages>"},
        {file ? file->environment : NULL, "<other env>"},
    };
    array_each (prefix, prefixes)
        short_path = short_path ? short_path : within(path, (*prefix)[0], (*prefix)[1]);
    short_path = short_path ? short_path : within(path, program_prefix(trace, path), "<project>");
    short_path = short_path ? short_path : within(path, run->directory, "<project>");
    short_path = short_path ? short_path : within(path, home, "~");
    return text_or(short_path, path);
}

const char *portable_path(const struct trace *trace, const char *path)
{
    return portable_names(trace, without_prefix(trace, path));
}

const char *portable_path_list(const struct trace *trace, const char *list)
{
    string_list entries = text_split(list, ":");
    list_each (entry, &entries)
        entries.items[entry_index] = portable_path(trace, entry);
    return text_join(&entries, ":");
}
