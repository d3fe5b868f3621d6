/* The files are read as text and never run: only plain assignments are followed. */
#include "facts/search/startup_files.h"

#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    LONGEST_LINE = 64 << 10
};

/* Below the folder that each variable names; a name that ends in a slash is a folder of scripts.
 * The most specific come first. */
static const struct variable startup_files[] = {
    {"CONDA_PREFIX", "etc/conda/activate.d/ conda-meta/state"},
    {"VIRTUAL_ENV", "bin/activate"},
    {"HOME", ".bashrc .bash_profile .bash_login .profile .zshrc .zprofile .zshenv .cshrc .tcshrc "
             ".config/fish/config.fish"},
    {NULL, "/etc/profile.d/ /etc/profile /etc/bash.bashrc /etc/bashrc /etc/environment"},
};

struct script_reader {
    const struct trace *trace;
    const struct process *process;
    struct map assigned;
};

static const char *value_of(const struct script_reader *reader, const char *name)
{
    if (text_equal(name, "HOME"))
        return reader->trace->run.home;
    return text_or(map_get(&reader->assigned, name),
                   variables_get(&reader->process->environment, name));
}

/* Without quotes, and with the variables filled in, except the one that is looked for. */
static const char *expand_line(const struct script_reader *reader, const char *line,
                               const char *variable)
{
    struct buffer expanded = {0};
    for (const char *at = line; *at && expanded.size < LONGEST_LINE; at++) {
        if (*at == '$') {
            bool is_braced = at[1] == '{';
            at += 1 + is_braced;
            const char *name = text_slice(at, strspn(at, NAME_CHARACTERS));
            at += strlen(name);
            at -= !(is_braced && *at == '}');
            if (!text_equal(name, variable))
                buffer_add(&expanded, text_or(value_of(reader, name), "$"));
        } else if (*at == '~' && at[1] == '/') {
            buffer_add(&expanded, text_or(value_of(reader, "HOME"), "~"));
        } else if (*at != '"' && *at != '\'') {
            buffer_add_char(&expanded, *at);
        }
    }
    return buffer_text(&expanded);
}

static void note_assignment(struct script_reader *reader, const char *line)
{
    line = text_starts_with(line, "export ") ? text_trim(text_after(line, "export ")) : line;
    size_t length = strspn(line, NAME_CHARACTERS);
    if (length && line[length] == '=')
        map_put(&reader->assigned, text_slice(line, length), line + length + 1);
}

static bool names_entry(const char *line, const char *entry)
{
    static const char separators[] = "=:;,{}+ \t";
    size_t length = strlen(entry);
    for (const char *at = line; length && (at = strstr(at, entry)); at++)
        if (at > line && strchr(separators, at[-1]) && strchr(separators, at[length]))
            return true;
    return false;
}

static bool search_script(struct script_reader *reader, const char *path, struct replay *replay)
{
    const char *variable = replay_variable(replay);
    string_list lines = text_split(disk_read(path, NULL), "\n");
    const char *entry = text_or(list_first(&replay->entries), "");
    list_each (raw, &lines) {
        const char *line = expand_line(reader, text_trim(raw), variable);
        if (*line == '#')
            continue;
        note_assignment(reader, line);
        if (text_contains(line, variable) && names_entry(line, entry)) {
            replay->set_in = path;
            replay->set_at_line = (int)raw_index + 1;
            return true;
        }
    }
    return false;
}

static void add_scripts(string_list *scripts, const char *path)
{
    if (!text_ends_with(path, "/")) {
        list_push(scripts, path);
        return;
    }
    string_list names = disk_list(path);
    list_each (name, &names)
        list_push(scripts, path_join(path, name));
}

static string_list scripts_to_read(const struct script_reader *reader)
{
    string_list scripts = {0};
    const struct run *run = &reader->trace->run;
    list_each (word, &run->command)
        if (text_matches_any(word, "*.sh *.bash *.sbatch *.slurm"))
            list_push(&scripts, path_normalize(path_join(run->directory, word)));
    array_each (row, startup_files) {
        const char *folder = row->name ? value_of(reader, row->name) : "/";
        string_list names = text_words(folder ? row->value : NULL, " ");
        list_each (name, &names)
            add_scripts(&scripts, path_join(folder, name));
    }
    return scripts;
}

void startup_files_locate(const struct trace *trace, const struct process *process,
                          struct replay *replay)
{
    struct script_reader reader = {.trace = trace, .process = process};
    string_list scripts = scripts_to_read(&reader);
    list_each (script, &scripts)
        if (search_script(&reader, script, replay))
            return;
}
