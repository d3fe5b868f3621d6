/* The kernel, without libc. Nothing here touches errno: failures are negative error numbers. */
#pragma once

#include "preload/record.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* In entry.S. */
long system_call(long number, long first, long second, long third, long fourth, long fifth,
                 long sixth);
#define SYSTEM_CALL_PADDED(number, a, b, c, d, e, f, ...) \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

uint32_t system_pid(void);
uint32_t system_thread_id(void);
uint64_t system_time_ns(void); /* CLOCK_MONOTONIC */
size_t system_page_size(void);
/* False when it cannot be known. */
bool system_is_single_threaded(void);

/* Zeroed pages, or NULL. */
void *system_allocate(size_t size);
void system_release(void *memory, size_t size);
/* Zeroed memory that is never given back, or NULL. Safe on any thread and across fork. */
void *system_allocate_lasting(size_t size);

int system_open_to_read(const char *path);
void system_close(int descriptor);
bool system_read_at(int descriptor, void *buffer, size_t size, uint64_t offset);
/* Reads at most `capacity` bytes and says how many. */
size_t system_read_file(const char *path, char *buffer, size_t capacity);
bool system_read_link(const char *path, char buffer[PATH_MAX]);
bool system_descriptor_path(int descriptor, char buffer[PATH_MAX]);
bool system_stat(const char *path, struct stat *status);
struct record_identity system_identity(const struct stat *status);
struct record_identity system_path_identity(const char *path);

/* Copies memory that may be unmapped, or may become so, by passing it through a pipe. */
struct peephole {
    int ends[2];
};
bool peephole_open(struct peephole *peephole);
void peephole_close(const struct peephole *peephole);
bool peephole_read(const struct peephole *peephole, void *to, const void *from, size_t size);
/* Stops at the first page that cannot be read, and says how many bytes came before it. */
size_t peephole_read_some(const struct peephole *peephole, void *to, const void *from, size_t size);
/* Copies as much as fits and can be read. False unless that is the whole string. */
bool peephole_read_string(const struct peephole *peephole, char *to, size_t capacity,
                          const char *from);
