#include "base/path.h"

#include <string.h>

#include "base/text.h"

const char *path_join(const char *directory, const char *name)
{
    if (text_is_empty(directory) || *name == '/')
        return name;
    return text_format("%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/", name);
}

const char *path_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

const char *path_parent(const char *path)
{
    if (!path)
        return NULL;
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_slice(path, (size_t)(slash - path));
}

const char *path_normalize(const char *path)
{
    if (text_starts_with(path, "/") && !strstr(path, "//") && !strstr(path, "/.") &&
        !text_ends_with(path, "/"))
        return text_copy(path);
    if (!path)
        return NULL;
    bool is_absolute = *path == '/';
    string_list parts = text_words(path, "/"), kept = {0};
    list_each (part, &parts) {
        bool goes_up = text_equal(part, "..");
        if (goes_up && kept.count && !text_equal(list_last(&kept), ".."))
            kept.count--;
        else if (!text_equal(part, ".") && !(goes_up && is_absolute))
            list_push(&kept, part);
    }
    if (!is_absolute && !kept.count)
        return ".";
    return text_format("%s%s", is_absolute ? "/" : "", text_join(&kept, "/"));
}

const char *path_relative(const char *path, const char *directory)
{
    if (!path || text_is_empty(directory))
        return NULL;
    size_t length = strlen(directory);
    while (length && directory[length - 1] == '/')
        length--;
    if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + strspn(path + length, "/");
}

bool path_is_inside(const char *path, const char *directory)
{
    return path_relative(path, directory) != NULL;
}

bool path_is_in_site_packages(const char *path)
{
    return text_contains(path, "-packages/");
}
