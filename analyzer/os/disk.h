/* Files and directories. A failure gives NULL or false and leaves its cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"

bool disk_exists(const char *path);
bool disk_is_file(const char *path);
bool disk_is_directory(const char *path);
const char *disk_real_path(const char *path);
const char *disk_link_target(const char *path);

/* Opens a regular file to read. Anything else is refused, so that a FIFO cannot block. */
int disk_open(const char *path);

/* A regular file of up to 256 MiB, with a NUL added. `size` may be NULL. Works in /proc. */
char *disk_read(const char *path, size_t *size);

struct mapping {
    const unsigned char *data;
    size_t size;
};

/* Maps a regular file to read; an empty one has a size of 0. */
bool disk_map(const char *path, struct mapping *mapping);
void disk_unmap(struct mapping *mapping);

/* The names in a directory, sorted, without "." and "..". Empty when it cannot be read. */
string_list disk_list(const char *directory);

/* Creates a directory and its parents, private to the user. */
bool disk_make_directories(const char *path);

bool disk_write_all(int descriptor, const void *data, size_t size);

/* Replaces `path` at once with a file private to the user, or leaves it as it was. */
bool disk_replace(const char *path, const void *data, size_t size);

/* The first executable file of that name in a colon-separated search path. */
const char *disk_find_program(const char *name, const char *search_path);
