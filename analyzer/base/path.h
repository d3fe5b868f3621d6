/* Paths as text. Nothing here touches the disk, so rules and renderers may use it. */
#pragma once

#include <stdbool.h>

/* `name` itself when it is absolute, or when `directory` is NULL. */
const char *path_join(const char *directory, const char *name);
/* These three give NULL for NULL. */
const char *path_name(const char *path);
const char *path_parent(const char *path);
/* Removes ".", ".." and doubled slashes as text, which is wrong across a link. */
const char *path_normalize(const char *path);

/* What follows `directory` in `path`, by whole components: "" for the directory itself, and NULL
 * for a path outside it. */
const char *path_relative(const char *path, const char *directory);
bool path_is_inside(const char *path, const char *directory);
/* Below a site-packages or dist-packages folder. False for NULL. */
bool path_is_in_site_packages(const char *path);
