#include "store/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"
#include "os/proc.h"
#include "preload/record.h"

enum {
    LONGEST_AUDITOR_PATH = 254,
    LONGEST_SCRATCH_PARENT = 160,
    LEAST_FREE_BYTES = 1 << 20,
};

/* Appends from many processes are slow on these, and not atomic. Magic numbers as statfs(2) and
 * coreutils' stat give them. */
static const unsigned long network_file_systems[] = {
    0x6969 /* NFS */,      0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */, 0x19830326 /* BeeGFS */,
    0x00C36400 /* Ceph */, 0xFF534D42 /* CIFS */,   0xFE534D42 /* SMB2 */, 0x01021997 /* 9p */,
};

/* The loader splits its variables at these, or expands them, and has no escape. */
static bool loader_can_carry(const char *path, size_t longest)
{
    return *path == '/' && strlen(path) <= longest && !strpbrk(path, " :$");
}

/* Programs look for the driver by searching /proc/self/maps for this. */
static bool looks_like_driver(const char *path)
{
    return text_contains(path, "libcuda");
}

static bool is_local_with_room(const char *directory)
{
    struct statfs disk;
    if (statfs(directory, &disk) != 0)
        return false;
    array_each (type, network_file_systems)
        if ((unsigned long)disk.f_type == *type)
            return false;
    bool is_unbounded = disk.f_blocks == 0;
    return is_unbounded || disk.f_bavail * (fsblkcnt_t)disk.f_bsize >= LEAST_FREE_BYTES;
}

static const char *private_directory_in(const char *parent)
{
    const char *path = path_join(parent, text_format("cudatrace-%u", geteuid()));
    struct stat status;
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0)
        return NULL;
    bool is_private =
        S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077);
    return is_private && access(path, W_OK) == 0 ? path : NULL;
}

static const char *first_private_directory(bool insist_on_local)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm", "/var/tmp",
                                   getenv("XDG_RUNTIME_DIR")};
    array_each (parent, parents) {
        if (!*parent || !loader_can_carry(*parent, LONGEST_SCRATCH_PARENT) ||
            looks_like_driver(*parent) || (insist_on_local && !is_local_with_room(*parent)))
            continue;
        const char *directory = private_directory_in(*parent);
        if (directory)
            return directory;
    }
    return NULL;
}

const char *scratch_directory(void)
{
    const char *local = first_private_directory(true);
    return local ? local : first_private_directory(false);
}

static const char *installed_preload(void)
{
    const char *root = proc_own_prefix();
    if (!root)
        die_errno("cannot find its own folder: /proc/self/exe");
    const char *path = path_join(root, "lib/cudatrace/" PRELOAD_FILE);
    /* `pip install --target` drops lib/, but keeps the copy in the Python package. */
    const char *packaged = path_join(root, "cudatrace/lib/cudatrace/" PRELOAD_FILE);
    if (!disk_exists(path) && disk_exists(packaged))
        return packaged;
    if (access(path, R_OK) != 0)
        die_errno("the installation is incomplete: %s", path);
    return path;
}

/* A link would show its target in /proc/self/maps. */
static bool copy_file(const char *from, const char *to)
{
    size_t size;
    const char *contents = disk_read(from, &size);
    return contents && disk_replace(to, contents, size);
}

const char *scratch_preload_path(const char *scratch)
{
    const char *installed = installed_preload();
    if (loader_can_carry(installed, LONGEST_AUDITOR_PATH) && !looks_like_driver(installed))
        return installed;
    if (!scratch)
        return NULL;
    uint32_t hash = record_hash(RECORD_HASH_SEED, installed, strlen(installed));
    /* Shared between runs and never removed: children outlive the launcher. */
    const char *directory = text_format("%s/preload-%08x", scratch, hash);
    const char *alias = path_join(directory, PRELOAD_FILE);
    if (!disk_make_directories(directory))
        return NULL;
    if (looks_like_driver(installed))
        return copy_file(installed, alias) ? alias : NULL;
    bool linked = symlink(installed, alias) == 0 || text_equal(disk_link_target(alias), installed);
    return linked ? alias : NULL;
}
