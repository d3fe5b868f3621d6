#include "facts/build/build.h"

#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "knowledge/build_tools.h"
#include "os/disk.h"

#define DEFAULT_PATH "/bin:/usr/bin"

/* Where a program may be that PATH does not lead to. */
static const char *usual_folders(struct trace *trace)
{
    string_list folders = {0};
    list_each (environment, &trace->environments)
        list_push(&folders, path_join(environment->prefix, "bin"));
    list_each (toolkit, &trace->toolkits)
        list_push(&folders, path_join(toolkit->root, "bin"));
    string_list system =
        inventory_expand(trace, "/", "usr/local/bin usr/bin opt/rh/*/root/usr/bin");
    list_each (folder, &system)
        list_push(&folders, folder);
    return text_or(text_join(&folders, ":"), "");
}

static const char *find_any(const char *programs, const char *search_path)
{
    string_list names = text_words(programs, " ");
    list_each (name, &names) {
        const char *found = disk_find_program(name, search_path);
        if (found)
            return found;
    }
    return NULL;
}

static const char *option_value(const string_list *arguments, const char *option)
{
    list_each (argument, arguments)
        if (text_starts_with(argument, option))
            return argument[strlen(option)]                ? argument + strlen(option)
                   : argument_index + 1 < arguments->count ? arguments->items[argument_index + 1]
                                                           : NULL;
    return NULL;
}

/* What a process went by, where that can name a program that it did not find. */
static const char *instructions_of(const struct process *process)
{
    const char *name = path_name(process->executable);
    const string_list *arguments = &process->arguments;
    bool is_make = text_matches_any(name, "make gmake");
    if (optional_is(process->exit_code, EXIT_NOT_FOUND))
        return text_join(arguments, " ");
    if (!is_make && !text_equal(name, "cmake"))
        return NULL;
    const char *folder =
        path_join(process->directory, text_or(option_value(arguments, is_make ? "-C" : "-B"), "."));
    return disk_read(path_join(folder, is_make ? text_or(option_value(arguments, "-f"), "Makefile")
                                               : "CMakeCache.txt"),
                     NULL);
}

static string_list words_of_last_instructions(const struct trace *trace)
{
    const char *text = NULL;
    for (size_t left = trace->processes.count; left > 0 && !text; left--) {
        const struct process *process = trace->processes.items[left - 1];
        if (process->exit_code.known && process->exit_code.value)
            text = instructions_of(process);
    }
    string_list words = {0}, lines = text_lines(text);
    list_each (line, &lines) {
        string_list more = text_words(text_matches_any(line, "#* //*") ? NULL : line, " \t;&|@");
        list_each (word, &more)
            list_push(&words, word);
    }
    return words;
}

static absent_tool_list find_absent_tools(struct trace *trace, int process, const char *search_path)
{
    absent_tool_list absent = {0};
    string_list words = words_of_last_instructions(trace);
    for (const struct build_tool *tool = build_tools; tool->name; tool++) {
        string_list command =
            text_words(tool->variable ? trace_variable(trace, process, tool->variable) : NULL, " ");
        const char *wanted = list_first(&command);
        if (text_contains(wanted, "/")
                ? disk_is_file(path_join(trace->run.directory, wanted))
                : find_any(text_or(wanted, tool->programs), search_path) != NULL)
            continue;
        struct absent_tool *entry = NEW(struct absent_tool);
        *entry = (struct absent_tool){
            .name = tool->name,
            .wanted = wanted,
            .elsewhere =
                find_any(tool->programs, text_format("%s:%s", search_path, usual_folders(trace)))};
        list_each (word, &words)
            entry->called_for |= text_matches_any(word, tool->mentions) || text_equal(word, wanted);
        list_push(&absent, entry);
    }
    return absent;
}

static host_compiler_list find_compilers(struct trace *trace, const char *search_path,
                                         struct map *asked)
{
    host_compiler_list compilers = {0};
    struct map seen = {0};
    string_list folders = text_words(text_format("%s:%s", search_path, usual_folders(trace)), ":");
    list_each (folder, &folders) {
        string_list paths = inventory_expand(trace, folder, "g++ g++-[0-9]*");
        list_each (path, &paths) {
            const char *real = disk_real_path(path);
            if (path[0] == '/' && program_is_host_compiler(real) && map_add(&seen, real))
                list_push(&compilers, host_compiler_at(asked, path));
        }
    }
    return compilers;
}

static bool had_trouble(const struct trace *trace)
{
    list_each (python, &trace->pythons)
        if (python->exception || python->shown.count)
            return true;
    return trace->run.exit_code.known && trace->run.exit_code.value != 0;
}

static bool ran_host_compiler(const struct trace *trace)
{
    list_each (process, &trace->processes)
        if (program_is_host_compiler(process->executable))
            return true;
    return false;
}

void build_gather(struct trace *trace)
{
    struct map asked = {0};
    failed_compile_list failures = compiles_find_failed(trace, &asked);
    if (!failures.count && !had_trouble(trace))
        return;
    int last = (int)trace->processes.count;
    const char *search_path = text_or(trace_variable(trace, last, "PATH"), DEFAULT_PATH);
    struct build *build = trace->build = NEW(struct build);
    build->failures = failures;
    build->absent_tools = find_absent_tools(trace, last, search_path);
    if (ran_host_compiler(trace))
        build->compilers = find_compilers(trace, search_path, &asked);
    build->conda = build_find_conda(trace, last);
}
