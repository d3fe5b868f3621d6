#include "facts/python/environments.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/inventory.h"
#include "facts/python/environment_tools.h"
#include "os/disk.h"

/* A setting of pyvenv.cfg (PEP 405). */
static const char *venv_setting(const char *prefix, const char *key)
{
    string_list lines = text_lines(disk_read(path_join(prefix, "pyvenv.cfg"), NULL));
    list_each (line, &lines)
        if (text_contains(line, "=") && text_equal(text_trim(text_before(line, "=")), key))
            return text_trim(text_after(line, "="));
    return NULL;
}

static void describe_venv(struct environment *environment)
{
    const char *prefix = environment->prefix;
    environment->kind = venv_setting(prefix, "uv") ? ENVIRONMENT_UV : ENVIRONMENT_VENV;
    string_list prompt = text_words(venv_setting(prefix, "prompt"), "'\"");
    environment->name = text_or(list_first(&prompt), path_name(prefix));
    environment->base = disk_real_path(path_parent(venv_setting(prefix, "home")));
    environment->python_version = version_truncate(
        text_or(venv_setting(prefix, "version"), venv_setting(prefix, "version_info")), 3);
}

static const char *conda_base(const char *prefix, const variable_list *variables)
{
    const char *parent = path_parent(prefix);
    const char *const candidates[] = {
        text_equal(path_name(parent), "envs") ? path_parent(parent) : NULL,
        disk_is_directory(path_join(prefix, "condabin")) ? prefix : NULL,
        path_parent(path_parent(variables_get(variables, "CONDA_EXE"))),
        variables_get(variables, "MAMBA_ROOT_PREFIX"),
    };
    array_each (candidate, candidates)
        if (prefix_is_conda(*candidate))
            return disk_real_path(*candidate);
    return NULL;
}

static void describe_conda(struct trace *trace, struct environment *environment,
                           const variable_list *variables)
{
    const char *prefix = environment->prefix;
    environment->kind = ENVIRONMENT_CONDA;
    environment->base = conda_base(prefix, variables);
    environment->name = text_equal(environment->base, prefix) ? "base" : path_name(prefix);
    string_list records = inventory_expand(trace, prefix, "conda-meta/python-[0-9]*.json");
    environment->python_version =
        version_truncate(text_after(path_name(list_first(&records)), "-"), 3);
}

static struct environment *environment_at(struct trace *trace, const char *prefix,
                                          const variable_list *variables)
{
    prefix = text_or(disk_real_path(prefix), prefix);
    struct environment *environment = trace_environment(trace, prefix);
    if (environment)
        return environment;
    environment = NEW(struct environment);
    environment->prefix = prefix;
    list_push(&trace->environments, environment);
    if (prefix_is_conda(prefix))
        describe_conda(trace, environment, variables);
    else if (disk_is_file(path_join(prefix, "pyvenv.cfg")))
        describe_venv(environment);
    return environment;
}

static const char *user_base(const struct trace *trace, const variable_list *variables)
{
    const char *base = variables_get(variables, "PYTHONUSERBASE");
    const char *home = text_or(variables_get(variables, "HOME"), trace->run.home);
    return !text_is_empty(base) ? base : home ? path_join(home, ".local") : NULL;
}

static void add_search_path(struct trace *trace, struct environment *environment,
                            const struct python *python, const struct process *process)
{
    string_list entries = text_words(variables_get(&process->environment, "PYTHONPATH"), ":");
    list_each (entry, &entries)
        strings_push_unique(&environment->python_path,
                            disk_real_path(path_join(process->directory, entry)));

    string_list user_sites = inventory_sites_in(trace, user_base(trace, &process->environment));
    list_each (entry, &python->search_path) {
        const char *folder = folder_is_site(entry) ? disk_real_path(entry) : NULL;
        bool is_own =
            path_is_inside(entry, python->prefix) || path_is_inside(folder, environment->prefix);
        if (strings_contain(&user_sites, folder))
            environment->user_site = folder;
        else if (is_own || !strings_contain(&environment->python_path, folder))
            strings_push_unique(&environment->site_packages, folder);
    }
}

static const char *process_key(int process_id)
{
    return text_format("%d", process_id);
}

/* A thousand workers of one job need one look at the disk. */
static const char *settings_key(const struct python *python, const struct process *process)
{
    return text_format("%s\n%s\n%s", python->prefix, text_join(&python->search_path, "\n"),
                       text_or(variables_get(&process->environment, "PYTHONPATH"), ""));
}

static void add_interpreter(struct trace *trace, struct python *python,
                            const struct process *process, struct map *seen)
{
    const char *key = settings_key(python, process);
    struct environment *environment = map_get(seen, key);
    if (!environment) {
        environment = environment_at(trace, python->prefix, &process->environment);
        environment->used = true;
        environment->python = text_or(environment->python, python->executable);
        environment->python_version =
            text_or(version_truncate(python->version, 3), environment->python_version);
        add_search_path(trace, environment, python, process);
        map_put(seen, key, environment);
    }
    python->environment = environment->prefix;
    map_put(&inventory_of(trace)->environments, process_key(process->id), environment);
}

static void add_activated(struct trace *trace, const variable_list *variables, struct map *seen)
{
    static const char *const names[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
    array_each (name, names) {
        const char *prefix = variables_get(variables, *name);
        if (text_is_empty(prefix) || !map_add(seen, prefix))
            continue;
        prefix = disk_real_path(prefix);
        if (prefix && text_equal(inventory_prefix_of(trace, prefix), prefix))
            environment_at(trace, prefix, variables)->activated_by = *name;
    }
}

/* What an interpreter would have said, had one of this environment been heard from. */
static void complete(struct trace *trace, struct environment *environment)
{
    const char *prefix = environment->prefix;
    if (!environment->site_packages.count && environment->kind != ENVIRONMENT_SYSTEM)
        environment->site_packages = inventory_sites_in(trace, prefix);
    string_list programs = inventory_expand(trace, prefix, "bin/python bin/python3");
    environment->python = text_or(environment->python, list_first(&programs));
    environment_find_tools(trace, environment);
}

void environments_gather(struct trace *trace)
{
    struct map interpreters = {0}, activated = {0};
    list_each (python, &trace->pythons) {
        const struct process *process = trace_process(trace, python->process);
        if (process && !text_is_empty(python->prefix))
            add_interpreter(trace, python, process, &interpreters);
    }
    add_activated(trace, &trace->run.environment, &activated);
    list_each (process, &trace->processes) {
        add_activated(trace, &process->environment, &activated);
        if (process->forked && !environment_of_process(trace, process->id))
            map_put(&inventory_of(trace)->environments, process_key(process->id),
                    environment_of_process(trace, process->parent));
    }
    list_each (environment, &trace->environments)
        complete(trace, environment);
}

/* What site.py would add, going by PEP 370 and PEP 405. */
static void add_default_folders(struct trace *trace, struct environment *environment)
{
    const variable_list *variables = &trace->run.environment;
    const char *version = version_truncate(environment->python_version, 2);
    const char *pattern = text_format("lib*/python%1$s/*-packages local/lib/python%1$s/*-packages "
                                      "lib/python3/dist-packages",
                                      text_or(version, "*"));
    const char *shares = venv_setting(environment->prefix, "include-system-site-packages");
    bool is_closed = shares && strcasecmp(shares, "true") != 0;
    const char *const prefixes[] = {environment->prefix,
                                    shares && !is_closed ? environment->base : NULL};
    array_each (prefix, prefixes) {
        string_list sites = inventory_expand(trace, *prefix, pattern);
        list_each (site, &sites)
            strings_push_unique(&environment->site_packages, disk_real_path(site));
    }
    string_list own = inventory_expand(trace, user_base(trace, variables), pattern);
    if (version && !is_closed && text_is_empty(variables_get(variables, "PYTHONNOUSERSITE")))
        environment->user_site = disk_real_path(list_first(&own));
    string_list entries = text_words(variables_get(variables, "PYTHONPATH"), ":");
    list_each (entry, &entries)
        strings_push_unique(&environment->python_path,
                            disk_real_path(path_join(trace->run.directory, entry)));
}

struct environment *environment_add_unstarted(struct trace *trace, const char *python_or_prefix)
{
    const char *path = path_normalize(path_join(trace->run.directory, python_or_prefix));
    const char *python = disk_is_directory(path) ? NULL : path;
    const char *prefix = python ? path_parent(path_parent(python)) : path;
    string_list sites = inventory_expand(trace, prefix, "lib*/python*/*-packages");
    if (!sites.count)
        return NULL;
    struct environment *environment = environment_at(trace, prefix, &trace->run.environment);
    environment->used = true;
    environment->python = text_or(environment->python, python);
    const char *const names[] = {path_name(disk_real_path(python)),
                                 path_name(path_parent(list_last(&sites)))};
    array_each (name, names)
        environment->python_version =
            text_or(environment->python_version, version_truncate(text_after(*name, "python"), 2));
    add_default_folders(trace, environment);
    return environment;
}

struct environment *environment_of_process(struct trace *trace, int process_id)
{
    return map_get(&inventory_of(trace)->environments, process_key(process_id));
}
