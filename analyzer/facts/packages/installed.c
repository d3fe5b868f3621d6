#include "facts/packages/installed.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/conda.h"
#include "facts/packages/overlaps.h"
#include "facts/packages/site.h"
#include "graph/errors.h"
#include "trace/environment_index.h"

/* The standard library, and what a package keeps inside itself. */
static bool holds_no_packages(const char *entry)
{
    return text_matches_any(path_name(entry),
                            "*.zip python3.[0-9] python3.[0-9][0-9] lib-dynload") ||
           (path_is_in_site_packages(entry) && !text_ends_with(entry, ".egg"));
}

static const char *follow_links(struct trace *trace, struct environment *environment,
                                const char *path)
{
    const char *real = inventory_real_path(trace, path);
    if (real && !text_equal(real, path)) {
        struct folder_link *link = NEW(struct folder_link);
        *link = (struct folder_link){path, real};
        list_push(&environment->folder_links, link);
    }
    return real;
}

static string_list folders_of(struct trace *trace, struct environment *environment)
{
    string_list folders = {0};
    struct map seen = {0};
    list_each (python, &trace->pythons) {
        const struct process *process = trace_process(trace, python->process);
        if (!process || !text_equal(python->environment, environment->prefix))
            continue;
        list_each (entry, &python->search_path) {
            const char *path = path_normalize(path_join(process->directory, entry));
            if (map_add(&seen, path) && !holds_no_packages(path))
                strings_push_unique(&folders, follow_links(trace, environment, path));
        }
    }
    bool was_heard_from = seen.table != NULL;
    list_each (folder, &environment->python_path)
        strings_push_unique(&folders, was_heard_from ? NULL : folder);
    strings_push_unique(&folders, environment->user_site);
    list_each (folder, &environment->site_packages)
        strings_push_unique(&folders, folder);
    return folders;
}

/* pip takes away the files of a conda package, and leaves its record. */
static void mark_removed(struct trace *trace, const char *site, const struct map *taken)
{
    struct map present = {0};
    list_each (entry, inventory_list(trace, site)) {
        const char *path = path_join(site, entry);
        const struct package *owner = map_get(taken, path);
        if (owner && !trace_package(trace, path))
            map_add(&present, owner->record);
    }
    list_each (package, &trace->packages)
        if (package->aliases.count && text_equal(package->site, site))
            package->removed = !map_has(&present, package->record);
}

static void add_folder(struct trace *trace, const char *folder, struct map *taken)
{
    const char *prefix = folder_is_site(folder) ? inventory_prefix_of(trace, folder) : NULL;
    if (inventory_is_conda(trace, prefix))
        conda_add_all(trace, prefix, taken);
    site_add_all(trace, folder, taken);
    mark_removed(trace, folder, taken);
    overlaps_find(trace, folder);
}

static bool missed_a_module(const struct trace *trace)
{
    raised_list errors = errors_raised(trace);
    list_each (error, &errors)
        if (error->miss.module && !error->miss.name)
            return true;
    return false;
}

void installed_gather(struct trace *trace)
{
    struct map done = {0}, taken = {0};
    /* One that was only activated matters when it may have what the program missed. */
    bool wants_all = missed_a_module(trace);
    list_each (environment, &trace->environments) {
        if (!environment->used && !wants_all)
            continue;
        environment->package_folders = folders_of(trace, environment);
        list_each (folder, &environment->package_folders)
            if (map_add(&done, folder))
                add_folder(trace, folder, &taken);
    }
    list_each (environment, &trace->environments)
        environment_build_lookups(environment, &trace->packages);
}
