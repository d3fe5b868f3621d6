#include "facts/describe.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/progress.h"
#include "base/text.h"
#include "facts/cuda/static_cudart.h"
#include "facts/cuda/version_library.h"
#include "facts/inventory.h"
#include "facts/packages/owner.h"
#include "facts/packages/rpm.h"
#include "formats/elf/elf.h"
#include "knowledge/components.h"

static const char *damage_of(const struct elf_file *elf)
{
    switch (elf->state) {
    case ELF_UNREADABLE:
        return text_format("it cannot be read: %s", strerror(elf->error));
    case ELF_EMPTY:
        return "it is empty";
    case ELF_NOT_ELF:
        return "it is not an ELF file";
    case ELF_CORRUPT:
        return "its ELF header is corrupt";
    case ELF_TRUNCATED:
        return "it is cut short";
    default:
        return NULL;
    }
}

static void read_file(struct trace *trace, struct file *file)
{
    progress_step("reading %s", path_name(file->path));
    struct elf_file *elf = elf_open(file->path);
    if (elf->state == ELF_UNREADABLE)
        file->state = elf->error == ENOENT ? FILE_DELETED : FILE_UNREADABLE;
    file->size = (int64_t)elf->size;
    file->damage = file->state == FILE_DELETED ? NULL : damage_of(elf);
    if (elf->has_dynamic) {
        file->soname = elf->soname;
        file->needed = elf->needed;
        file->rpath = elf->rpath;
        file->runpath = elf->runpath;
    }
    file->component = library_component(text_or(file->soname, file->path));
    if (file->state != FILE_DELETED) {
        owner_describe(trace, file);
        version_describe(trace, file, elf);
        static_cudart_describe(file, elf);
    }
    elf_close(elf);
}

static struct file *describe_real_path(struct trace *trace, const char *path)
{
    struct file *file = trace_add_file(trace, path);
    if (map_add(&inventory_of(trace)->described, path))
        read_file(trace, file);
    return file;
}

struct file *describe_file(struct trace *trace, const char *path)
{
    struct inventory *inventory = inventory_of(trace);
    if (map_has(&inventory->described, path))
        return trace_file(trace, path);
    const char *real = text_or(inventory_real_path(trace, path), path);
    if (!text_equal(path, real) && !map_has(&inventory->aliases, real))
        map_put(&inventory->aliases, real, path);
    return describe_real_path(trace, real);
}

/* Device and inode numbers do not last on every network file system; size and time do. */
static bool is_same_file(struct file_identity loaded, struct file_identity now)
{
    if (loaded.size || loaded.modified_ns)
        return loaded.size == now.size && loaded.modified_ns == now.modified_ns;
    return !loaded.inode || loaded.inode == now.inode;
}

/* What is at the path now would be described as if it had loaded. */
static void set_aside_if_changed(struct trace *trace, const struct load *load)
{
    struct file_identity now = identity_of(load->path);
    if (!now.inode || is_same_file(load->identity, now))
        return;
    struct file *file = trace_add_file(trace, load->path);
    file->state = FILE_REPLACED;
    file->size = load->identity.size;
    file->component = library_component(text_or(file->soname, file->path));
    map_add(&inventory_of(trace)->described, load->path);
}

void describe_loaded_files(struct trace *trace)
{
    string_list paths = {0};
    struct map listed = {0}, checked = {0};
    list_each (process, &trace->processes)
        if (process->executable && map_add(&listed, process->executable))
            list_push(&paths, process->executable);
    list_each (load, &trace->loads) {
        if (!load->path)
            continue;
        if (map_add(&listed, load->path))
            list_push(&paths, load->path);
        if (load->opened && !text_equal(load->opened, load->path))
            map_put(&inventory_of(trace)->aliases, load->path, load->opened);
        const struct file_identity *known = map_get(&checked, load->path);
        if (!known || !is_same_file(*known, load->identity))
            set_aside_if_changed(trace, load);
        map_put(&checked, load->path, &load->identity);
    }
    rpm_prefetch(trace, &paths);
    list_each (path, &paths)
        describe_real_path(trace, path);
}
