#include "launch/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/host.h"
#include "facts/python/infer.h"
#include "fold/environment.h"
#include "formats/elf/elf.h"
#include "os/disk.h"
#include "os/proc.h"
#include "preload/record.h"

#define DELETED_MARK " (deleted)"

/* All the mappings of one file. */
struct mapped_file {
    const char *path;
    uint64_t inode;
    bool deleted;
    bool has_code;
    int private_mappings;
};
typedef LIST(struct mapped_file) mapped_file_list;

static const char *without_deleted_mark(const char *path)
{
    if (!text_ends_with(path, DELETED_MARK) || disk_exists(path))
        return path;
    return text_slice(path, strlen(path) - strlen(DELETED_MARK));
}

/* A line is: addresses, permissions, offset, device, inode, path. */
static void add_mapping(mapped_file_list *files, struct map *seen, const char *line)
{
    enum {
        PERMISSIONS = 1,
        INODE = 4
    };
    const char *shown_path = strchr(line, '/');
    string_list fields = text_words(text_before(line, "/"), " ");
    if (!shown_path || fields.count != INODE + 1)
        return;
    const char *key = text_format("%s %s", fields.items[INODE], shown_path);
    struct mapped_file *file = map_get(seen, key);
    if (!file) {
        shown_path = text_replace(shown_path, "\\012", "\n");
        file = NEW(struct mapped_file);
        file->path = without_deleted_mark(shown_path);
        file->deleted = file->path != shown_path;
        file->inode = strtoull(fields.items[INODE], NULL, 10);
        map_put(seen, key, file);
        list_push(files, file);
    }
    bool is_private = text_ends_with(fields.items[PERMISSIONS], "p");
    file->private_mappings += is_private;
    file->has_code |= is_private && text_contains(fields.items[PERMISSIONS], "x");
}

/* From the highest address down, which is roughly the order of loading. */
static mapped_file_list read_mapped_files(int pid)
{
    const char *maps = disk_read(proc_path(pid, "maps"), NULL);
    if (!maps && (errno == ENOENT || errno == ESRCH))
        die("there is no process %d", pid);
    if (!maps)
        die_errno("cannot read process %d, which is another user's or is protected", pid);
    if (!*maps)
        die("process %d has nothing loaded: it has ended, or is a kernel thread", pid);
    string_list lines = text_words(maps, "\n");
    mapped_file_list files = {0};
    struct map seen = {0};
    while (lines.count)
        add_mapping(&files, &seen, lines.items[--lines.count]);
    return files;
}

/* The loader maps each segment apart. A library of data alone has no code, and a file that the
 * program merely reads has one mapping. */
static bool is_library(const struct mapped_file *file, const struct process *process)
{
    if (text_equal(file->path, process->executable) ||
        text_equal(path_name(file->path), PRELOAD_FILE) || file->private_mappings < 2)
        return false;
    return file->has_code || text_contains(path_name(file->path), ".so");
}

/* In a container, the same path may name another file. */
static bool is_same_file_here(int pid, const char *path, struct stat *here)
{
    struct stat there;
    if (stat(path, here) != 0)
        return false;
    return stat(text_format("%s%s", proc_path(pid, "root"), path), &there) != 0 ||
           (there.st_dev == here->st_dev && there.st_ino == here->st_ino);
}

static void add_library(struct trace *trace, const struct process *process,
                        const struct mapped_file *file)
{
    struct load *load = NEW(struct load);
    *load = (struct load){.process = process->id,
                          .name = path_name(file->path),
                          .opened = file->path,
                          .path = file->path,
                          .identity = {.inode = file->inode}};
    list_push(&trace->loads, load);
    if (file->deleted)
        return;
    struct stat status;
    if (!is_same_file_here(process->pid, file->path, &status)) {
        trace_add_gap(trace, GAP_FACTS_MISSING,
                      "the process sees other files than this shell does, as in a container: run "
                      "cudatrace in there for owners and versions");
        return;
    }
    load->identity = (struct file_identity){status.st_dev, status.st_ino, status.st_size,
                                            clock_nanoseconds(status.st_mtim)};
    struct elf_file *elf = elf_open(file->path);
    load->name = text_or(elf->soname, load->name);
    elf_close(elf);
}

static struct process *add_process(struct trace *trace, int pid)
{
    struct process *process = trace_add_process(trace);
    process->pid = pid;
    int64_t ppid;
    if (text_to_integer(proc_status(pid, "PPid"), &ppid))
        process->ppid = (int)ppid;
    process->executable = without_deleted_mark(disk_link_target(proc_path(pid, "exe")));
    process->directory = without_deleted_mark(disk_link_target(proc_path(pid, "cwd")));
    process->arguments = proc_strings(pid, "cmdline");
    string_list entries = proc_strings(pid, "environ");
    process->environment = environment_select(&entries);
    process->rank = environment_rank(&process->environment);
    return process;
}

struct trace *snapshot_take(int pid)
{
    mapped_file_list files = read_mapped_files(pid);
    struct trace *trace = NEW(struct trace);
    const struct process *process = add_process(trace, pid);
    trace->run = (struct run){.kind = RUN_SNAPSHOT,
                              .command = process->arguments,
                              .directory = process->directory,
                              .glibc = host_glibc_version(process->executable),
                              .environment = process->environment,
                              .rank = process->rank,
                              .pid = pid};
    host_describe(&trace->run);
    list_each (file, &files)
        if (is_library(file, process))
            add_library(trace, process, file);
    infer_pythons(trace);
    return trace;
}
