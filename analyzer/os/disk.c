#include "os/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"

enum {
    LARGEST_FILE_READ = 256 << 20
};

static mode_t type_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool disk_exists(const char *path)
{
    return type_of(path) != 0;
}

bool disk_is_file(const char *path)
{
    return type_of(path) == S_IFREG;
}

bool disk_is_directory(const char *path)
{
    return type_of(path) == S_IFDIR;
}

/* realpath makes a call for each part of the path, and this makes one for the whole. */
const char *disk_real_path(const char *path)
{
    int descriptor = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    char link[32], resolved[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const char *target = disk_link_target(link);
    close(descriptor);
    /* A pipe or a deleted file has no path, and a chroot may have no /proc. */
    bool is_path = text_starts_with(target, "/") && !text_ends_with(target, " (deleted)");
    return is_path ? target : text_copy(realpath(path, resolved));
}

const char *disk_link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : text_slice(target, (size_t)length);
}

static void close_keeping_errno(int descriptor)
{
    int saved_errno = errno;
    close(descriptor);
    errno = saved_errno;
}

/* Opening a device or a FIFO can disturb it, so a stat goes first, unless the name rules them out.
 */
static bool is_safe_to_open(const char *path)
{
    return text_matches_any(path, "*.so *.so.[0-9]* *.dist-info/* */conda-meta/* /var/lib/dpkg/* "
                                  "/proc/loadavg /proc/*/stat /proc/*/environ "
                                  "/proc/*/maps /proc/*/cmdline");
}

static bool require_regular(mode_t type)
{
    if (type && type != S_IFREG)
        errno = type == S_IFDIR ? EISDIR : EINVAL;
    return type == S_IFREG;
}

int disk_open(const char *path)
{
    errno = ENOENT;
    if (!is_safe_to_open(path) && !require_regular(type_of(path)))
        return -1;
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0 ||
        (fstat(descriptor, &status) == 0 && require_regular(status.st_mode & S_IFMT)))
        return descriptor;
    close_keeping_errno(descriptor);
    return -1;
}

char *disk_read(const char *path, size_t *size)
{
    int descriptor = disk_open(path);
    if (descriptor < 0)
        return NULL;
    struct buffer contents = {0};
    char chunk[1 << 16];
    ssize_t length;
    while ((length = read(descriptor, chunk, sizeof chunk)) > 0) {
        if (contents.size + (size_t)length > LARGEST_FILE_READ) {
            errno = EFBIG;
            break;
        }
        buffer_add_bytes(&contents, chunk, (size_t)length);
    }
    close_keeping_errno(descriptor);
    if (size)
        *size = contents.size;
    return length == 0 ? (char *)buffer_text(&contents) : NULL;
}

bool disk_map(const char *path, struct mapping *mapping)
{
    *mapping = (struct mapping){(const unsigned char *)"", 0};
    int descriptor = disk_open(path);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool mapped = fstat(descriptor, &status) == 0;
    if (mapped && status.st_size > 0) {
        void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        mapped = data != MAP_FAILED;
        if (mapped)
            *mapping = (struct mapping){data, (size_t)status.st_size};
    }
    close_keeping_errno(descriptor);
    return mapped;
}

void disk_unmap(struct mapping *mapping)
{
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
    *mapping = (struct mapping){0};
}

string_list disk_list(const char *directory)
{
    string_list names = {0};
    DIR *stream = directory ? opendir(directory) : NULL;
    if (!stream)
        return names;
    for (struct dirent *entry; (entry = readdir(stream));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            list_push(&names, text_copy(entry->d_name));
    closedir(stream);
    strings_sort(&names);
    return names;
}

bool disk_make_directories(const char *path)
{
    if (disk_is_directory(path))
        return true;
    const char *parent = path_parent(path);
    if (!text_equal(parent, path) && !disk_exists(parent) && !disk_make_directories(parent))
        return false;
    return mkdir(path, 0700) == 0 || (errno == EEXIST && disk_is_directory(path));
}

bool disk_write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool disk_replace(const char *path, const void *data, size_t size)
{
    char *temporary = text_format("%s/.cudatrace-XXXXXX", path_parent(path));
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (!disk_write_all(descriptor, data, size))
        close_keeping_errno(descriptor);
    else if (close(descriptor) == 0 && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

const char *disk_find_program(const char *name, const char *search_path)
{
    string_list directories = text_split(search_path, ":");
    list_each (directory, &directories) {
        const char *path = path_join(*directory ? directory : ".", name);
        if (disk_is_file(path) && access(path, X_OK) == 0)
            return path;
    }
    errno = ENOENT;
    return NULL;
}
