#include "facts/build/build.h"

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

static absent_tool_list find_absent_tools(struct trace *trace, int process, const char *search_path)
{
    absent_tool_list absent = {0};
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
            tool->name, wanted,
            find_any(tool->programs, text_format("%s:%s", search_path, usual_folders(trace)))};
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
