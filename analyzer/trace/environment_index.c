#include "trace/environment_index.h"

#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"

static void index_under(struct map *index, const char *key, struct package *package)
{
    package_list *packages = map_get(index, key);
    if (!packages) {
        packages = NEW(package_list);
        map_put(index, key, packages);
    }
    if (list_last(packages) != package)
        list_push(packages, package);
}

static void add_package(struct environment *environment, struct package *package)
{
    list_push(&environment->packages, package);
    if (!package->seen_from || (environment->used && !package->seen_from->used))
        package->seen_from = environment;
    index_under(&environment->packages_by_name, package_name_normalize(package->name), package);
    list_each (alias, &package->aliases)
        index_under(&environment->packages_by_name, package_name_normalize(alias->name), package);
    list_each (module, &package->modules)
        index_under(&environment->packages_by_module, module, package);
}

static string_list folders_in_order(const struct environment *environment)
{
    string_list folders = {0};
    list_each (folder, &environment->package_folders)
        strings_push_unique(&folders, folder);
    if (folders.count)
        return folders;
    list_each (folder, &environment->python_path)
        strings_push_unique(&folders, folder);
    strings_push_unique(&folders, environment->user_site);
    list_each (folder, &environment->site_packages)
        strings_push_unique(&folders, folder);
    return folders;
}

void environment_build_lookups(struct environment *environment, const package_list *packages)
{
    environment->packages = (package_list){0};
    environment->needs = NULL;
    environment->packages_by_name = environment->packages_by_module = (struct map){0};
    string_list folders = folders_in_order(environment);
    list_each (folder, &folders)
        list_each (package, packages)
            if (text_equal(text_or(package->site, package->root), folder))
                add_package(environment, package);
    list_each (package, packages)
        if (text_equal(package->root, environment->prefix) &&
            !strings_contain(&folders, text_or(package->site, package->root)))
            add_package(environment, package);
}
