#include "facts/reach.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/cuda/toolkits.h"
#include "facts/inventory.h"
#include "facts/python/environments.h"
#include "formats/ld_cache.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* Where wheels keep CUDA and framework libraries. */
static const char wheel_folders[] =
    "nvidia/*/lib nvidia/*/nvvm/lib64 torch/lib cusparselt/lib cutensor/lib tensorrt*_libs "
    "triton/backends/nvidia/lib/cupti tensorflow onnxruntime/capi";

static const char default_folders[] =
    "lib64 usr/lib64 lib/*-linux-gnu usr/lib/*-linux-gnu lib usr/lib";

/* In ld.so.cache unless it is out of date, which is common in containers. */
static const char driver_and_local_folders[] =
    "usr/local/lib64 usr/local/lib usr/local/nvidia/lib64 usr/lib/wsl/lib";

static struct reach_folder *push_folder(struct reach *reach, const char *path, enum place place)
{
    struct reach_folder *folder = NEW(struct reach_folder);
    *folder = (struct reach_folder){.path = path, .place = place};
    list_push(&reach->folders, folder);
    return folder;
}

static void add_folder(struct trace *trace, struct reach *reach, const char *path, enum place place)
{
    const char *real = inventory_real_path(trace, path);
    if (real && map_add(&reach->visited, real))
        push_folder(reach, path, place)->names = *inventory_list(trace, real);
}

static void add_folders(struct trace *trace, struct reach *reach, const char *root,
                        const char *patterns, enum place place)
{
    string_list folders = inventory_expand(trace, root, patterns);
    list_each (folder, &folders)
        add_folder(trace, reach, folder, place);
}

static void add_prefix(struct trace *trace, struct reach *reach, const char *prefix,
                       enum place place)
{
    if (!prefix || !text_equal(inventory_prefix_of(trace, prefix), prefix))
        return;
    add_folders(trace, reach, prefix, LIBRARY_FOLDERS, place);
    string_list sites = inventory_sites_in(trace, prefix);
    list_each (site, &sites)
        add_folders(trace, reach, site, wheel_folders, place);
}

static void add_interpreter(struct trace *trace, struct reach *reach,
                            const struct environment *environment)
{
    add_prefix(trace, reach, environment->prefix, PLACE_ENVIRONMENT);
    list_each (site, &environment->site_packages)
        add_folders(trace, reach, site, wheel_folders, PLACE_ENVIRONMENT);
    add_folders(trace, reach, environment->user_site, wheel_folders, PLACE_USER_SITE);
    list_each (entry, &environment->python_path)
        add_folders(trace, reach, entry, wheel_folders, PLACE_PYTHONPATH);
}

static void add_activated(struct trace *trace, struct reach *reach, int process_id)
{
    static const char *const names[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
    array_each (name, names) {
        const char *prefix = disk_real_path(trace_variable(trace, process_id, *name));
        add_prefix(trace, reach, prefix, PLACE_ACTIVE_ENVIRONMENT);
        if (!reach->environment)
            reach->environment = trace_environment(trace, prefix);
    }
    list_each (environment, &trace->environments)
        if (prefix_is_conda(environment->base))
            add_prefix(trace, reach, environment->base, PLACE_BASE_ENVIRONMENT);
}

static void add_library_path(struct trace *trace, struct reach *reach, int process_id)
{
    const struct process *process = trace_process(trace, process_id);
    const char *directory = process ? process->directory : trace->run.directory;
    const char *value = trace_variable(trace, process_id, "LD_LIBRARY_PATH");
    string_list entries = text_split(text_is_empty(value) ? NULL : value, ":;");
    list_each (entry, &entries)
        add_folder(trace, reach, path_join(directory, entry), PLACE_LD_LIBRARY_PATH);
}

static struct reach *reach_create(struct trace *trace, const char *key)
{
    struct reach *reach = NEW(struct reach);
    reach->key = key;
    map_put(&inventory_of(trace)->reaches, key, reach);
    return reach;
}

static const char *settings_key(struct trace *trace, int process_id)
{
    const struct environment *environment = environment_of_process(trace, process_id);
    return text_format("%s\n%s\n%s\n%s", environment ? environment->prefix : "",
                       text_or(trace_variable(trace, process_id, "VIRTUAL_ENV"), ""),
                       text_or(trace_variable(trace, process_id, "CONDA_PREFIX"), ""),
                       text_or(trace_variable(trace, process_id, "LD_LIBRARY_PATH"), ""));
}

struct reach *reach_of(struct trace *trace, int process_id)
{
    const char *key = settings_key(trace, process_id);
    struct reach *reach = map_get(&inventory_of(trace)->reaches, key);
    if (reach)
        return reach;
    reach = reach_create(trace, key);
    reach->environment = environment_of_process(trace, process_id);
    if (reach->environment)
        add_interpreter(trace, reach, reach->environment);
    add_activated(trace, reach, process_id);
    list_each (toolkit, &trace->toolkits)
        if (!text_equal(toolkit->root, "/usr"))
            add_folders(trace, reach, toolkit->root, LIBRARY_FOLDERS, PLACE_TOOLKIT);
    add_library_path(trace, reach, process_id);
    return reach;
}

static void add_tagged_folders(struct trace *trace, struct reach *reach, const struct load *load)
{
    const struct file *file = trace_file(trace, load->path);
    if (!file)
        return;
    const char *origin = path_parent(text_or(load->opened, load->path));
    if (file->component || library_framework(file->path))
        add_folder(trace, reach, origin, PLACE_OTHER);
    string_list entries = text_words(text_or(file->runpath, file->rpath), ":");
    list_each (entry, &entries) {
        const char *folder =
            text_replace(text_replace(entry, "${ORIGIN}", origin), "$ORIGIN", origin);
        if (*folder == '/' && map_add(&reach->visited, text_format("%s/.", folder)))
            add_folder(trace, reach, inventory_real_path(trace, folder), PLACE_OTHER);
    }
}

static void add_ld_cache(struct reach *reach)
{
    struct map folders = {0};
    ld_cache_entry_list entries = ld_cache_read(LD_CACHE_PATH);
    list_each (entry, &entries) {
        const char *path = path_parent(entry->path);
        struct reach_folder *folder = map_get(&folders, path);
        if (!folder) {
            folder = push_folder(reach, path, PLACE_LD_SO_CACHE);
            map_put(&folders, path, folder);
        }
        list_push(&folder->names, path_name(entry->path));
    }
}

struct reach *reach_of_machine(struct trace *trace)
{
    struct reach *reach = map_get(&inventory_of(trace)->reaches, "machine");
    if (reach)
        return reach;
    reach = reach_create(trace, "machine");
    add_ld_cache(reach);
    add_folders(trace, reach, "/", default_folders, PLACE_DEFAULT_PATH);
    add_folders(trace, reach, "/", driver_and_local_folders, PLACE_OTHER);

    struct map seen = {0};
    list_each (process, &trace->processes)
        if (process->executable && map_add(&seen, process->executable))
            add_tagged_folders(trace, reach, &(struct load){.path = process->executable});
    list_each (load, &trace->loads)
        if (load->path && map_add(&seen, load->path))
            add_tagged_folders(trace, reach, load);
    return reach;
}
