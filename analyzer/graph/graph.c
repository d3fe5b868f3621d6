#include "graph/graph.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "trace/torch.h"

bool graph_is_whole(const struct environment *environment)
{
    return environment && environment->package_folders.count;
}

const struct environment *graph_environment(const struct trace *trace, int process_id)
{
    const struct python *python = trace_python_of(trace, process_id);
    if (python && python->environment)
        return trace_environment(trace, python->environment);
    list_each (environment, &trace->environments)
        if (environment->used)
            return environment;
    return NULL;
}

enum place environment_place_of(const struct environment *environment, const char *folder)
{
    if (strings_contain(&environment->site_packages, folder))
        return environment->used ? PLACE_ENVIRONMENT : PLACE_ACTIVE_ENVIRONMENT;
    if (folder && text_equal(environment->user_site, folder))
        return PLACE_USER_SITE;
    return strings_contain(&environment->python_path, folder) ? PLACE_PYTHONPATH : PLACE_OTHER;
}

const char *graph_real_path(const struct trace *trace, const char *path)
{
    const struct folder_link *longest = NULL;
    list_each (environment, &trace->environments)
        list_each (link, &environment->folder_links)
            if (path_is_inside(path, link->path) &&
                (!longest || path_is_inside(link->path, longest->path)))
                longest = link;
    const char *rest = longest ? path_relative(path, longest->path) : NULL;
    return !rest ? path : *rest ? path_join(longest->real, rest) : longest->real;
}

static package_list listed_under(const struct map *index, const char *key)
{
    const package_list *packages = map_get(index, key);
    return packages ? (package_list){packages->items, packages->count, packages->count}
                    : (package_list){0};
}

package_list graph_copies(const struct environment *environment, const char *name)
{
    return environment ? listed_under(&environment->packages_by_name, package_name_normalize(name))
                       : (package_list){0};
}

static bool has_record(const package_list *packages, const char *record)
{
    list_each (package, packages)
        if (text_equal(package->record, record))
            return true;
    return false;
}

/* Within one folder, the files are those of the package that wrote them last. `site` is NULL for
 * the first that has any. */
static const struct package *last_written(const package_list *packages, const char *site)
{
    const struct package *last = NULL;
    const char *on_disk = NULL;
    list_each (package, packages) {
        if (package->removed || ((site || last) && !text_equal(package->site, site)))
            continue;
        site = package->site;
        if (!last || package->installed_unix > last->installed_unix)
            last = package;
        list_each (overlap, &package->overlaps)
            if (has_record(packages, overlap->package))
                on_disk = overlap->on_disk;
    }
    list_each (package, packages)
        if (text_equal(package->record, on_disk) && !package->removed)
            return package;
    return last;
}

const struct package *graph_package(const struct environment *environment, const char *name)
{
    package_list copies = graph_copies(environment, name);
    return last_written(&copies, NULL);
}

static bool only_shares(const struct package *package, const char *folder)
{
    list_each (module, &package->modules)
        if (!text_is_empty(path_relative(module, folder)))
            return true;
    return false;
}

/* `site` is NULL for the first that has it. */
static const struct package *owner_in(const struct environment *environment, const char *site,
                                      const string_list *parts)
{
    const char *top = list_first(parts);
    const char *deeper = parts->count > 1 ? path_join(top, parts->items[1]) : NULL;
    package_list owners = listed_under(&environment->packages_by_module, deeper);
    if (owners.count == 1 && last_written(&owners, site))
        return owners.items[0];
    owners = (package_list){0};
    package_list sharers = listed_under(&environment->packages_by_module, top);
    list_each (sharer, &sharers)
        if (!only_shares(sharer, top))
            list_push(&owners, sharer);
    return last_written(&owners, site);
}

const struct package *graph_module_owner(const struct environment *environment, const char *module)
{
    string_list parts = text_words(module, ".");
    return environment ? owner_in(environment, NULL, &parts) : NULL;
}

static const struct package *site_owner(const struct environment *environment, const char *path)
{
    list_each (folder, &environment->package_folders) {
        string_list parts = text_words(path_relative(path, folder), "/");
        const char *last = list_last(&parts);
        if (last && !text_ends_with(last, ".libs"))
            parts.items[parts.count - 1] = text_or(text_before(last, "."), last);
        const struct package *owner = parts.count ? owner_in(environment, folder, &parts) : NULL;
        if (owner)
            return owner;
    }
    return NULL;
}

const struct package *graph_path_owner(const struct trace *trace, const char *path)
{
    path = graph_real_path(trace, path);
    const struct package *owner = trace_owner(trace, path);
    list_each (environment, &trace->environments)
        owner = owner ? owner : site_owner(environment, path);
    /* A checkout often holds its own environment. */
    if (owner || path_is_in_site_packages(path))
        return owner;
    list_each (package, &trace->packages)
        if (package->checkout && path_is_inside(path, package->checkout))
            return package;
    return NULL;
}

const char *package_python_name(const struct package *package)
{
    if (!package)
        return NULL;
    const char *name = package_name_normalize(package->name);
    list_each (alias, &package->aliases)
        if (text_equal(package_name_normalize(alias->name), name))
            return name;
    return package->aliases.count ? package_name_normalize(package->aliases.items[0]->name) : name;
}

bool package_is_conda(const struct package *package)
{
    return package && package->installer == INSTALLER_CONDA;
}

bool package_is_wheel(const struct package *package)
{
    return package && (package->installer == INSTALLER_PIP || package->installer == INSTALLER_UV);
}

bool package_is_conda_record(const struct package *package)
{
    return package && package->installer == INSTALLER_CONDA &&
           text_ends_with(package->record, ".json");
}
