#include "facts/search/binaries.h"

#include <errno.h>
#include <sys/stat.h>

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

static struct binary *find_binary(struct binaries *binaries, const char *path, bool is_real)
{
    struct binary *binary = map_get(&binaries->by_path, path);
    if (binary)
        return binary;
    struct stat status;
    const char *real = stat(path, &status) != 0 ? NULL : is_real ? path : disk_real_path(path);
    if (!real)
        binary = absent_binary(path, errno);
    else if (!(binary = map_get(&binaries->by_path, real)))
        binary = open_binary(binaries, real, &status);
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
        answer = &answers[disk_is_directory(path)];
        map_put(&binaries->directories, path, answer);
    }
    return *answer;
}

void binaries_close(struct binaries *binaries)
{
    list_each (binary, &binaries->opened)
        elf_close(binary->elf);
}
