#include "facts/search/binaries.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

static struct binary *absent_binary(const char *path, int error)
{
    struct binary *binary = NEW(struct binary);
    *binary = (struct binary){.path = path, .error = error, .elf = elf_open_bytes(NULL, 0)};
    return binary;
}

static struct binary *open_binary(struct binaries *binaries, const char *path,
                                  const struct stat *status)
{
    struct binary *binary = NEW(struct binary);
    binary->path = path;
    binary->inode = text_format("%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    binary->is_directory = S_ISDIR(status->st_mode);
    binary->elf = elf_open(path);
    binary->error = binary->elf->error == EACCES ? EACCES : 0;
    list_push(&binaries->opened, binary);
    map_put(&binaries->by_path, path, binary);
    return binary;
}

/* A search misses in the same few folders again and again. One that cannot be listed may still
 * hold the file. */
static bool is_not_listed(struct binaries *binaries, const char *path)
{
    const string_list *names = map_get(&binaries->missed_in, path_parent(path));
    return names && names->count && !text_matches_any(path, "*/ */. */..") &&
           !strings_contain(names, path_name(path));
}

static void note_miss(struct binaries *binaries, const char *path)
{
    const char *folder = path_parent(path);
    if (map_has(&binaries->missed_in, folder))
        return;
    string_list *names = NEW(string_list);
    *names = disk_list(folder);
    map_put(&binaries->missed_in, folder, names);
}

static struct binary *find_binary(struct binaries *binaries, const char *path, bool is_real)
{
    struct binary *binary = map_get(&binaries->by_path, path);
    if (binary)
        return binary;
    if (is_not_listed(binaries, path))
        return absent_binary(path, ENOENT);
    struct stat status;
    const char *real = stat(path, &status) != 0 ? NULL : is_real ? path : disk_real_path(path);
    if (!real)
        binary = absent_binary(path, errno);
    else if (!(binary = map_get(&binaries->by_path, real)))
        binary = open_binary(binaries, real, &status);
    if (binary->error == ENOENT)
        note_miss(binaries, path);
    map_put(&binaries->by_path, path, binary);
    return binary;
}

struct binary *binaries_get(struct binaries *binaries, const char *path)
{
    return find_binary(binaries, path, false);
}

struct binary *binaries_get_real(struct binaries *binaries, const char *path)
{
    return find_binary(binaries, path, true);
}

bool binaries_has_directory(struct binaries *binaries, const char *path)
{
    static const bool answers[] = {false, true};
    const bool *answer = map_get(&binaries->directories, path);
    if (!answer) {
        answer = &answers[!is_not_listed(binaries, path) && disk_is_directory(path)];
        if (!*answer)
            note_miss(binaries, path);
        map_put(&binaries->directories, path, answer);
    }
    return *answer;
}

void binaries_close(struct binaries *binaries)
{
    list_each (binary, &binaries->opened)
        elf_close(binary->elf);
}
