#include "preload/runtime/system.h"

#include "preload/runtime/strings.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

enum {
    SMALLEST_PAGE = 4096,
    LARGEST_PAGE = 65536,
    LASTING_CHUNK_SIZE = 64 << 10,
    NANOSECONDS_PER_SECOND = 1000000000,
};

uint32_t system_pid(void)
{
    return (uint32_t)SYSTEM_CALL(SYS_getpid);
}

uint32_t system_thread_id(void)
{
    return (uint32_t)SYSTEM_CALL(SYS_gettid);
}

uint64_t system_time_ns(void)
{
    struct timespec now = {0};
    SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* An empty madvise does nothing but check the alignment of its address. */
size_t system_page_size(void)
{
    size_t size = SMALLEST_PAGE;
    while (size < LARGEST_PAGE && SYSTEM_CALL(SYS_madvise, size, 0, MADV_NORMAL) == -EINVAL)
        size *= 2;
    return size;
}

/* A folder has two links, and one more for each folder in it. */
bool system_is_single_threaded(void)
{
    struct stat status = {0};
    return system_stat("/proc/self/task", &status) && status.st_nlink == 3;
}

void *system_allocate(size_t size)
{
    long address =
        SYSTEM_CALL(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return address < 0 ? NULL : (void *)address;
}

void system_release(void *memory, size_t size)
{
    SYSTEM_CALL(SYS_munmap, memory, size);
}

struct chunk {
    _Atomic size_t used;
    char bytes[LASTING_CHUNK_SIZE - sizeof(size_t)];
};

void *system_allocate_lasting(size_t size)
{
    static struct chunk *_Atomic current;

    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    struct chunk *chunk = current;
    if (size > sizeof chunk->bytes)
        return system_allocate(size);
    if (chunk) {
        size_t start = atomic_fetch_add(&chunk->used, size);
        if (start + size <= sizeof chunk->bytes)
            return chunk->bytes + start;
    }
    chunk = system_allocate(sizeof *chunk);
    if (!chunk)
        return NULL;
    chunk->used = size;
    current = chunk;
    return chunk->bytes;
}

int system_open_to_read(const char *path)
{
    return (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, path,
                            O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

void system_close(int descriptor)
{
    SYSTEM_CALL(SYS_close, descriptor);
}

bool system_read_at(int descriptor, void *buffer, size_t size, uint64_t offset)
{
    return SYSTEM_CALL(SYS_pread64, descriptor, buffer, size, offset) == (long)size;
}

size_t system_read_file(const char *path, char *buffer, size_t capacity)
{
    int descriptor = system_open_to_read(path);
    if (descriptor < 0)
        return 0;
    size_t size = 0;
    while (size < capacity) {
        long count = SYSTEM_CALL(SYS_read, descriptor, buffer + size, capacity - size);
        if (count <= 0)
            break;
        size += (size_t)count;
    }
    system_close(descriptor);
    return size;
}

bool system_read_link(const char *path, char buffer[PATH_MAX])
{
    long size = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, path, buffer, PATH_MAX - 1);
    buffer[size > 0 ? size : 0] = '\0';
    return size > 0;
}

bool system_descriptor_path(int descriptor, char buffer[PATH_MAX])
{
    char text[sizeof "/proc/self/fd/2147483647"];
    struct string_builder link = string_builder_over(text, sizeof text);
    string_append(&link, "/proc/self/fd/");
    string_append_number(&link, (uint64_t)descriptor);
    return system_read_link(text, buffer);
}

bool system_stat(const char *path, struct stat *status)
{
    return SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, path, status) == 0;
}

struct record_identity system_identity(const struct stat *status)
{
    uint64_t seconds = (uint64_t)status->st_mtim.tv_sec;
    return (struct record_identity){
        .device = status->st_dev,
        .inode = status->st_ino,
        .size = status->st_size,
        .modified_ns = (int64_t)(seconds * NANOSECONDS_PER_SECOND + status->st_mtim.tv_nsec),
    };
}

struct record_identity system_path_identity(const char *path)
{
    struct stat status = {0};
    return system_stat(path, &status) ? system_identity(&status) : (struct record_identity){0};
}

bool peephole_open(struct peephole *peephole)
{
    return SYSTEM_CALL(SYS_pipe2, peephole->ends, O_CLOEXEC | O_NONBLOCK) == 0;
}

void peephole_close(const struct peephole *peephole)
{
    system_close(peephole->ends[0]);
    system_close(peephole->ends[1]);
}

bool peephole_read(const struct peephole *peephole, void *to, const void *from, size_t size)
{
    long sent = SYSTEM_CALL(SYS_write, peephole->ends[1], from, size);
    return sent > 0 && SYSTEM_CALL(SYS_read, peephole->ends[0], to, sent) == (long)size;
}

size_t peephole_read_some(const struct peephole *peephole, void *to, const void *from, size_t size)
{
    size_t done = 0;
    while (done < size) {
        uintptr_t address = (uintptr_t)from + done;
        size_t piece = SMALLEST_PAGE - address % SMALLEST_PAGE;
        if (piece > size - done)
            piece = size - done;
        if (!peephole_read(peephole, (char *)to + done, (const void *)address, piece))
            break;
        done += piece;
    }
    return done;
}

bool peephole_read_string(const struct peephole *peephole, char *to, size_t capacity,
                          const char *from)
{
    size_t size = peephole_read_some(peephole, to, from, capacity - 1);
    to[size] = '\0';
    return string_length(to) < size;
}
