#include "facts/gpu_code/survey.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "os/disk.h"

/* What people may well point at, but that has to be unpacked first. */
static const struct packed_format {
    const char *magic;
    const char *advice;
} packed_formats[] = {
    {"PK\3\4", "a wheel or another zip archive: unzip it, then inspect the folder"},
    {"\x1f\x8b", "compressed with gzip: unpack it first"},
    {"BZh", "compressed with bzip2: unpack it first"},
    {"\xfd\x37zXZ", "compressed with xz: unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
    {"!<thin>\n", "a thin archive, which only names its objects: inspect those"},
};

static const char *const package_endings[] = {".whl", ".conda", ".tar.bz2"};

/* An environment has some 100,000 files, so each is read in a pool of its own, and only what is
 * worth keeping goes to `results`. */
struct walk {
    struct survey *survey;
    struct pool *results;
    const char *root; /* as it was named */
    const char *real_root;
};

void survey_add_problem(struct survey *survey, const char *path, const char *cause, bool is_failure)
{
    struct problem *problem = NEW(struct problem);
    *problem = (struct problem){text_copy(path), text_copy(cause), is_failure};
    list_push(&survey->problems, problem);
}

static void keep_problem(const struct walk *walk, const char *path, const char *cause)
{
    struct pool *scratch = pool_use(walk->results);
    survey_add_problem(walk->survey, path, cause, path == walk->root);
    pool_use(scratch);
}

static const char *identity(const struct stat *status)
{
    return text_format("%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static void mark_seen(const struct walk *walk, const struct stat *status)
{
    struct pool *scratch = pool_use(walk->results);
    map_add(&walk->survey->seen, identity(status));
    pool_use(scratch);
}

static void keep_inventory(const struct walk *walk, const char *path,
                           const struct code_inventory *found)
{
    struct pool *scratch = pool_use(walk->results);
    struct code_inventory *kept = inventory_copy(found);
    kept->binary.path = text_or(disk_real_path(path), text_copy(path));
    if (walk->survey->machine)
        kept->fitness = gpu_fit_judge(&kept->binary, walk->survey->machine);
    list_push(&walk->survey->files, kept);
    pool_use(scratch);
}

static const char *why_unsuitable(const struct elf_file *file)
{
    if (file->state == ELF_EMPTY)
        return "the file is empty";
    struct elf_bytes contents = elf_contents(file);
    array_each (format, packed_formats)
        if (contents.size >= strlen(format->magic) &&
            memcmp(contents.data, format->magic, strlen(format->magic)) == 0)
            return format->advice;
    return "not a library, program, object, static archive, fatbin, cubin or PTX";
}

/* True when there was something to say of the file. */
static bool read_file(const struct walk *walk, const char *path, const struct elf_file *file)
{
    bool was_named = path == walk->root;
    if (file->state == ELF_UNREADABLE) {
        keep_problem(walk, path, strerror(file->error));
        return true;
    }
    walk->survey->files_read++;
    const struct code_inventory *found = inventory_take(file);
    if (found->kind == GPU_FILE_OTHER && was_named) {
        keep_problem(walk, path, why_unsuitable(file));
        return true;
    }
    array_each (ending, package_endings)
        walk->survey->packed_count +=
            found->kind == GPU_FILE_OTHER && text_ends_with(path, *ending);
    bool is_listed = found->tallies.count > 0 || (was_named && !found->damage);
    if (is_listed)
        keep_inventory(walk, path, found);
    if (found->damage)
        keep_problem(walk, path, found->damage);
    return is_listed || found->damage;
}

static void visit(const struct walk *walk, const char *path);

static void visit_folder(const struct walk *walk, const char *path, const struct stat *status)
{
    const char *folder = disk_real_path(path);
    if (!folder || access(folder, R_OK | X_OK) != 0) {
        keep_problem(walk, path, strerror(errno));
        return;
    }
    /* A link to ".." or "/" would turn one folder into the whole machine. */
    if (path != walk->root && path_is_inside(walk->real_root, folder))
        return;
    mark_seen(walk, status);
    string_list names = disk_list(folder);
    list_each (name, &names) {
        struct pool *outer = pool_use(pool_create());
        visit(walk, path_join(folder, name));
        pool_destroy(pool_use(outer));
    }
}

static void visit(const struct walk *walk, const char *path)
{
    bool was_named = path == walk->root;
    struct stat status;
    if (stat(path, &status) != 0) {
        bool is_dead_link = errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
        if (was_named || !is_dead_link)
            keep_problem(walk, path, strerror(errno));
    } else if (map_has(&walk->survey->seen, identity(&status))) {
        return;
    } else if (S_ISDIR(status.st_mode)) {
        visit_folder(walk, path, &status);
    } else if (S_ISREG(status.st_mode) && (was_named || status.st_size > 0)) {
        progress_step("read %zu files: %s", walk->survey->files_read, path_name(path));
        struct elf_file *file = elf_open_sparse(path);
        if (read_file(walk, path, file))
            mark_seen(walk, &status);
        elf_close(file);
    } else if (was_named) {
        keep_problem(walk, path, "not a regular file or a folder");
    }
}

void survey_add(struct survey *survey, const char *path)
{
    struct pool *results = pool_use(pool_create());
    struct walk walk = {survey, results, path, disk_real_path(path)};
    visit(&walk, path);
    pool_destroy(pool_use(results));
}
