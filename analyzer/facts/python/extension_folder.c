#include "facts/python/extension_folder.h"

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "os/disk.h"

enum {
    /* A library may sit in a folder such as lib/ that is not itself a package. */
    DEEPEST_PLAIN_FOLDER = 2,
    DEEPEST_LIBRARY = 1,
};

static bool is_package(const char *folder)
{
    return disk_is_file(path_join(folder, "__init__.py"));
}

const char *package_folder_of(const char *path)
{
    const char *folder = path_parent(path);
    for (int depth = 0; !is_package(folder); depth++) {
        if (depth == DEEPEST_PLAIN_FOLDER || text_matches(folder, "*-packages"))
            return NULL;
        folder = path_parent(folder);
    }
    for (const char *parent = path_parent(folder);
         !text_equal(parent, folder) && !text_matches(parent, "*-packages") && is_package(parent);
         parent = path_parent(folder))
        folder = parent;
    return folder;
}

static void add_libraries(string_list *libraries, const char *folder, int depth)
{
    string_list names = disk_list(folder);
    list_each (name, &names) {
        if (text_ends_with(name, ".so"))
            list_push(libraries, path_join(folder, name));
        else if (depth < DEEPEST_LIBRARY && !text_contains(name, ".") &&
                 !text_equal(name, "__pycache__"))
            add_libraries(libraries, path_join(folder, name), depth + 1);
    }
}

string_list package_libraries(const char *folder)
{
    string_list libraries = {0};
    add_libraries(&libraries, folder, 0);
    return libraries;
}

/* For a conda package, whose own record is elsewhere. */
static const char *dist_info_beside(const char *folder)
{
    string_list names = disk_list(path_parent(folder));
    const char *prefix = text_format("%s-", path_name(folder));
    list_each (name, &names)
        if (text_starts_with(name, prefix) && text_ends_with(name, ".dist-info"))
            return path_join(path_parent(folder), name);
    return NULL;
}

string_list package_lost_libraries(const char *folder, const char *dist_info)
{
    string_list lost = {0};
    if (!text_ends_with(dist_info, ".dist-info"))
        dist_info = dist_info_beside(folder);
    const char *record = dist_info ? disk_read(path_join(dist_info, "RECORD"), NULL) : NULL;
    if (!text_contains(record, ".so,"))
        return lost;
    string_list rows = text_lines(record);
    list_each (row, &rows) {
        if (!text_contains(row, ".so,"))
            continue;
        const char *path = path_join(path_parent(folder), text_before(row, ","));
        bool is_beside = text_equal(path_parent(path), path_parent(folder));
        if ((is_beside || path_is_inside(path, folder)) && !disk_exists(path))
            list_push(&lost, path);
    }
    return lost;
}

bool library_is_for_other_python(const char *path, const char *python_version)
{
    long built_for = version_part(text_after(path_name(path), ".cpython-3"), 0);
    long running = version_part(python_version, 1);
    return built_for >= 0 && running >= 0 && built_for != running;
}
