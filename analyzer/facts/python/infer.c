#include "facts/python/infer.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "os/disk.h"

#define FIRST_PYTHON_WITH_HOOKS "3.8"

/* "3.11", from the name of the program or of its libpython; NULL when it is not Python. */
static const char *python_version(const struct process *process)
{
    const char *name = path_name(process->executable);
    list_each (load, &process->loads)
        if (text_matches(path_name(load->path), "libpython[0-9].[0-9]*"))
            name = path_name(load->path);
    return version_truncate(text_after(name, "python"), 2);
}

/* A virtual environment's interpreter is a link, and only the name that it was started by says
 * which environment is meant. */
static const char *executable_as_started(const struct process *process)
{
    const char *name = text_or(list_first(&process->arguments), "");
    const char *path = strchr(name, '/')
                           ? path_join(process->directory, name)
                           : disk_find_program(name, variables_get(&process->environment, "PATH"));
    if (!text_equal(disk_real_path(path), process->executable))
        return process->executable;
    return path_normalize(path);
}

/* The folder of the top-level package that holds `path`; NULL when it is in none. */
static const char *package_directory(const char *path)
{
    const char *outermost = NULL;
    for (const char *directory = path_parent(path); *path_name(directory);
         directory = path_parent(directory)) {
        if (text_matches(path_name(directory), "*-packages"))
            break;
        if (disk_is_file(path_join(directory, "__init__.py")))
            outermost = directory;
    }
    return outermost;
}

static void add_modules(struct python *python, const struct process *process)
{
    struct map seen = {0};
    list_each (load, &process->loads) {
        const char *directory =
            text_starts_with(load->path, "/") ? package_directory(load->path) : NULL;
        if (!directory || !map_add(&seen, directory))
            continue;
        struct python_module *module = NEW(struct python_module);
        module->name = path_name(directory);
        module->file = path_join(directory, "__init__.py");
        list_push(&python->modules, module);
    }
}

/* PYTHONPATH, then wherever else a package came from, then the environment's own packages. */
static void add_search_path(struct python *python, const struct process *process)
{
    string_list entries = text_words(variables_get(&process->environment, "PYTHONPATH"), ":");
    list_each (entry, &entries)
        strings_push_unique(&python->search_path, path_join(process->directory, entry));
    const char *own = disk_real_path(
        text_format("%s/lib/python%s/site-packages", python->prefix, python->version));
    list_each (module, &python->modules) {
        const char *directory = path_parent(path_parent(module->file));
        if (!text_equal(directory, own))
            strings_push_unique(&python->search_path, directory);
    }
    strings_push_unique(&python->search_path, own);
}

static void infer_python(struct trace *trace, const struct process *process)
{
    const char *version = python_version(process);
    bool had_hook =
        trace->run.kind != RUN_SNAPSHOT && version_compare(version, FIRST_PYTHON_WITH_HOOKS) >= 0;
    if (!version || had_hook || process->forked || !process->executable)
        return;
    struct python *python = NEW(struct python);
    python->process = process->id;
    python->version = version;
    python->executable = executable_as_started(process);
    python->prefix = path_parent(path_parent(python->executable));
    add_modules(python, process);
    add_search_path(python, process);
    list_push(&trace->pythons, python);
}

void infer_pythons(struct trace *trace)
{
    trace_index(trace);
    list_each (process, &trace->processes)
        infer_python(trace, process);
}
