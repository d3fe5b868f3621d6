#include "views/inspect/extract.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "formats/unpack.h"
#include "knowledge/image.h"
#include "os/disk.h"
#include "views/inspect/wording.h"
#include "words/phrases.h"

enum {
    /* Leaves room in a file name for the number, the image's name and the ending. */
    STEM_LIMIT = NAME_MAX - 64
};

/* Of one input file. */
struct extraction {
    const char *folder;
    const char *stem;
    size_t cubin_count, ptx_count; /* each kind is numbered from 1, as cuobjdump does */
    size_t written_count, failed_count;
    const char *first_failure;
};

static void make_folder(const char *folder)
{
    if (disk_exists(folder) && !disk_is_directory(folder))
        die("cannot extract into %s: it is not a folder", folder);
    if (!disk_make_directories(folder) || access(folder, W_OK | X_OK) != 0)
        die_errno("cannot extract into %s", folder);
}

static void require_room(const struct survey *survey, const char *folder)
{
    uint64_t needed = 0;
    list_each (file, &survey->files)
        needed += file->unpacked_size;
    struct statvfs disk;
    /* Some network and FUSE file systems report no size at all. */
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return;
    uint64_t free_size = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (needed > free_size)
        die("cannot extract into %s: the images take %s, and %s is free", folder,
            wording_size(needed), wording_size(free_size));
}

static void write_new_file(const char *path, struct elf_bytes bytes)
{
    /* O_EXCL also refuses a link, so nothing is written outside the folder. */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0 && disk_write_all(descriptor, bytes.data, bytes.size) &&
        close(descriptor) == 0)
        return;
    int cause = errno;
    if (descriptor >= 0)
        unlink(path);
    progress_end();
    if (cause == EEXIST)
        die("%s already exists, and is left as it is. Extract into an empty folder.", path);
    die("cannot write %s: %s", path, strerror(cause));
}

static void extract_image(void *context, const struct fatbin_entry *entry)
{
    struct extraction *extraction = context;
    if (entry->image.kind == GPU_IMAGE_LTO)
        return;
    bool is_ptx = entry->image.kind == GPU_IMAGE_PTX;
    size_t number = is_ptx ? ++extraction->ptx_count : ++extraction->cubin_count;

    struct pool *outer = pool_use(pool_create());
    const char *name = text_format("%s.%zu.%s.%s", extraction->stem, number,
                                   gpu_image_name(entry->image), is_ptx ? "ptx" : "cubin");
    progress_step("writing %s", name);
    const char *error;
    struct elf_bytes bytes = unpack_image(entry, &error);
    if (bytes.data) {
        write_new_file(path_join(extraction->folder, name), bytes);
        extraction->written_count++;
    }
    struct pool *scratch = pool_use(outer);
    if (!bytes.data && extraction->failed_count++ == 0)
        extraction->first_failure = text_format("%s: %s", name, error);
    pool_destroy(scratch);
}

/* Files of one name in different folders become NAME, NAME~2 and so on. */
static const char *unique_stem(struct map *taken, const char *path)
{
    const char *name = text_slice(path_name(path), STEM_LIMIT), *stem = name;
    for (size_t copy = 2; !map_add(taken, stem); copy++)
        stem = text_format("%s~%zu", name, copy);
    return stem;
}

void extract_images(struct survey *survey, const char *folder)
{
    progress_end();
    make_folder(folder);
    require_room(survey, folder);
    /* A limit on file sizes then fails the write, and the part written is removed. */
    signal(SIGXFSZ, SIG_IGN);
    survey->extracted_to = text_or(disk_real_path(folder), folder);
    struct map stems = {0};
    list_each (inventory, &survey->files) {
        struct extraction extraction = {folder,
                                        .stem = unique_stem(&stems, inventory->binary.path)};
        struct elf_file *file = elf_open(inventory->binary.path);
        if (file->state == ELF_UNREADABLE)
            survey_add_problem(survey, inventory->binary.path, strerror(file->error), true);
        gpu_code_scan(file, &(struct gpu_code_visitor){extract_image, NULL, &extraction});
        elf_close(file);
        survey->extracted_count += extraction.written_count;
        if (extraction.failed_count > 0) {
            const char *cause = text_format("%s not extracted, the first being %s",
                                            phrase_count(extraction.failed_count, "image"),
                                            extraction.first_failure);
            survey_add_problem(survey, inventory->binary.path, cause, true);
        }
    }
}
