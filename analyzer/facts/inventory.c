#include "facts/inventory.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

struct inventory *inventory_of(struct trace *trace)
{
    if (!trace->inventory)
        trace->inventory = NEW(struct inventory);
    return trace->inventory;
}

const string_list *inventory_list(struct trace *trace, const char *folder)
{
    struct map *folders = &inventory_of(trace)->folders;
    string_list *names = map_get(folders, folder);
    if (!names) {
        names = NEW(string_list);
        *names = disk_list(folder);
        map_put(folders, folder, names);
    }
    return names;
}

const char *inventory_real_path(struct trace *trace, const char *path)
{
    if (!text_starts_with(path, "/") || text_matches_any(path_name(path), ". ..") ||
        !*path_name(path))
        return disk_real_path(path);
    struct map *folders = &inventory_of(trace)->real_folders;
    const char *parent = path_parent(path);
    if (!map_has(folders, parent))
        map_put(folders, parent, inventory_real_path(trace, parent));
    const char *folder = map_get(folders, parent);
    struct stat status;
    if (!folder || lstat(path, &status) != 0)
        return NULL;
    return S_ISLNK(status.st_mode) ? disk_real_path(path) : path_join(folder, path_name(path));
}

static void expand(struct trace *trace, const char *root, const char *pattern, string_list *paths)
{
    if (!strpbrk(pattern, "*?[")) {
        const char *path = *pattern ? path_join(root, pattern) : root;
        if (disk_exists(path))
            list_push(paths, path);
        return;
    }
    const char *first = text_slice(pattern, strcspn(pattern, "/"));
    const char *rest = text_or(text_after(pattern, "/"), "");
    if (!strpbrk(first, "*?[")) {
        expand(trace, path_join(root, first), rest, paths);
        return;
    }
    const string_list *names = inventory_list(trace, root);
    size_t fixed = strcspn(first, "*?[");
    list_each (name, names)
        if (strncmp(name, first, fixed) == 0 && text_matches(name, first))
            expand(trace, path_join(root, name), rest, paths);
}

string_list inventory_expand(struct trace *trace, const char *root, const char *patterns)
{
    string_list paths = {0}, each = text_words(root ? patterns : NULL, " ");
    list_each (pattern, &each)
        expand(trace, root, pattern, &paths);
    return paths;
}

bool prefix_is_conda(const char *prefix)
{
    return prefix && disk_is_directory(path_join(prefix, "conda-meta"));
}

const char *inventory_prefix_of(struct trace *trace, const char *folder)
{
    struct map *prefixes = &inventory_of(trace)->prefixes;
    if (folder && !map_has(prefixes, folder)) {
        /* Libraries are in scores of folders inside a site, and no environment is. */
        bool may_be = !text_contains(folder, "/site-packages/");
        bool is_conda = may_be && prefix_is_conda(folder);
        bool is_prefix = is_conda || (may_be && disk_is_file(path_join(folder, "pyvenv.cfg")));
        if (is_conda)
            map_add(&inventory_of(trace)->conda_prefixes, folder);
        map_put(prefixes, folder,
                is_prefix ? folder : inventory_prefix_of(trace, folder_above(folder)));
    }
    return map_get(prefixes, folder);
}

bool inventory_is_conda(struct trace *trace, const char *prefix)
{
    return map_has(&inventory_of(trace)->conda_prefixes, prefix);
}

string_list inventory_sites_in(struct trace *trace, const char *prefix)
{
    struct map *known = &inventory_of(trace)->prefix_sites;
    string_list *sites = map_get(known, prefix);
    if (sites || !prefix)
        return sites ? *sites : (string_list){0};
    sites = NEW(string_list);
    map_put(known, prefix, sites);
    string_list found =
        inventory_expand(trace, prefix, "lib/python*/*-packages lib64/python*/*-packages");
    list_each (site, &found)
        strings_push_unique(sites, disk_real_path(site));
    sites->capacity = sites->count; /* a caller that adds to its copy gets new room */
    return *sites;
}

bool folder_is_site(const char *folder)
{
    return text_ends_with(folder, "/site-packages") || text_ends_with(folder, "/dist-packages");
}

const char *folder_above(const char *path)
{
    const char *parent = path_parent(path);
    return text_equal(parent, path) ? NULL : parent;
}

struct file_identity identity_of(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return (struct file_identity){0};
    return (struct file_identity){status.st_dev, status.st_ino, status.st_size,
                                  clock_nanoseconds(status.st_mtim)};
}
