#include "preload/runtime/writer.h"

#include "preload/runtime/beacon.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/triage.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

enum {
    STACK_RECORD_SIZE = 1024
};

struct sink {
    const char *records;
    const char *intact;
    _Atomic bool full;
};

static struct sink sinks[RECORDS_FOLDERS_MAX];
static size_t sink_count;
static const char *folder_list;
static uint64_t image;
static _Atomic uint32_t announced_pid;
static _Atomic bool crowded;

static const char *path_in(const char *folder, size_t length, const char *name)
{
    size_t size = length + string_length(name) + 2;
    char *buffer = system_allocate_lasting(size);
    if (!buffer)
        return NULL;
    struct string_builder path = string_builder_over(buffer, size);
    string_append_bytes(&path, folder, length);
    string_append(&path, "/");
    string_append(&path, name);
    return buffer;
}

bool writer_start(const char *folders)
{
    folder_list = string_keep(folders);
    beacon_start(folders);
    while (*folders && sink_count < RECORDS_FOLDERS_MAX) {
        size_t length = string_span_until(folders, ':');
        struct sink *sink = &sinks[sink_count];
        sink->records = path_in(folders, length, RECORDS_FILE);
        sink->intact = path_in(folders, length, RECORDS_INTACT_FILE);
        if (folders[0] == '/' && sink->records && sink->intact) {
            crowded |= system_path_identity(sink->records).size > RECORDS_FILE_CROWDED;
            sink_count++;
        }
        folders += length + (folders[length] == ':');
    }
    image = system_time_ns();
    announced_pid = system_pid();
    return sink_count > 0;
}

const char *writer_folders(void)
{
    return folder_list ? folder_list : "";
}

/* Removing a file needs neither space nor a descriptor. */
static void sink_mark_dropped(const struct sink *sink)
{
    SYSTEM_CALL(SYS_unlinkat, AT_FDCWD, sink->intact);
}

/* Another process can push the file past our RLIMIT_FSIZE after any check, so the signal that
 * such a write raises is held back, and then taken. */
static long write_without_signal(int descriptor, const void *record, size_t size)
{
    uint64_t signal_set = 1ULL << (SIGXFSZ - 1);
    uint64_t blocked_before = 0;
    uint64_t pending_before = 0;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &signal_set, &blocked_before, sizeof signal_set);
    SYSTEM_CALL(SYS_rt_sigpending, &pending_before, sizeof signal_set);
    long written = SYSTEM_CALL(SYS_write, descriptor, record, size);
    if (written == -EFBIG && !(pending_before & signal_set)) {
        struct timespec at_once = {0};
        SYSTEM_CALL(SYS_rt_sigtimedwait, &signal_set, NULL, &at_once, sizeof signal_set);
    }
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &blocked_before, NULL, sizeof signal_set);
    return written;
}

static bool sink_append_to(struct sink *sink, int descriptor, const void *record, size_t size)
{
    uint64_t end = (uint64_t)SYSTEM_CALL(SYS_lseek, descriptor, 0, SEEK_END) + size;
    if (end - size > RECORDS_FILE_CROWDED)
        crowded = true;
    if (end > RECORDS_FILE_MAX) {
        sink->full = true;
        return false;
    }
    struct rlimit limit = {0};
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (limit.rlim_cur == RLIM_INFINITY)
        return SYSTEM_CALL(SYS_write, descriptor, record, size) == (long)size;
    return end <= limit.rlim_cur && write_without_signal(descriptor, record, size) == (long)size;
}

/* No descriptor is kept: the program may close it, and reuse its number for a file of its own. */
static void sink_append(struct sink *sink, const void *record, size_t size)
{
    if (sink->full)
        return;
    int descriptor = (int)SYSTEM_CALL(SYS_openat, AT_FDCWD, sink->records,
                                      O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0 || !sink_append_to(sink, descriptor, record, size))
        sink_mark_dropped(sink);
    if (descriptor >= 0)
        system_close(descriptor);
    else
        beacon_check(process_arguments()[0], NULL);
}

static size_t strings_size(const char *const *strings, size_t count)
{
    size_t size = count;
    for (size_t index = 0; index < count; index++)
        if (strings[index])
            size += string_length_within(strings[index], RECORD_SIZE_MAX);
    return size;
}

static size_t strings_pack(unsigned char *to, size_t room, const char *const *strings, size_t count)
{
    size_t size = 0;
    for (size_t index = 0; index < count && size < room; index++) {
        const char *text = strings[index] ? strings[index] : "";
        size_t length = string_length_within(text, room - size - 1);
        memcpy(to + size, text, length);
        size += length;
        to[size++] = '\0';
    }
    return size;
}

/* Most forked children never write, and so cost nothing. */
static void announce_fork(uint32_t pid)
{
    uint32_t ancestor = announced_pid;
    if (ancestor == pid || !atomic_compare_exchange_strong(&announced_pid, &ancestor, pid))
        return;
    struct record_fork fork = {.ppid = (uint32_t)SYSTEM_CALL(SYS_getppid), .ancestor = ancestor};
    record_write(RECORD_FORK, &fork, sizeof fork, NULL, 0);
}

static void sinks_append(const void *record, size_t size)
{
    for (size_t index = 0; index < sink_count; index++)
        sink_append(&sinks[index], record, size);
}

static void record_send(struct record_header header, unsigned char *record)
{
    memcpy(record, &header, sizeof header);
    header.checksum = record_checksum(record, header.size);
    memcpy(record, &header, sizeof header);
    triage_route(record, crowded, sinks_append);
}

void record_write(unsigned type, const void *body, size_t body_size, const char *const *strings,
                  size_t string_count)
{
    if (sink_count == 0)
        return;
    uint32_t pid = system_pid();
    if (type != RECORD_UNTRACED && type != RECORD_ENDED)
        announce_fork(pid);

    size_t fixed_size = sizeof(struct record_header) + body_size;
    size_t capacity = fixed_size + strings_size(strings, string_count);
    if (capacity > RECORD_SIZE_MAX)
        capacity = RECORD_SIZE_MAX;
    unsigned char on_stack[STACK_RECORD_SIZE];
    unsigned char *record = capacity <= sizeof on_stack ? on_stack : system_allocate(capacity);
    if (!record) {
        for (size_t index = 0; index < sink_count; index++)
            sink_mark_dropped(&sinks[index]);
        return;
    }
    memcpy(record + sizeof(struct record_header), body, body_size);
    size_t packed = strings_pack(record + fixed_size, capacity - fixed_size, strings, string_count);
    struct record_header header = {
        .magic = RECORD_MAGIC,
        .size = (uint32_t)(fixed_size + packed),
        .type = (uint16_t)type,
        .body_size = (uint16_t)body_size,
        .pid = pid,
        .thread = system_thread_id(),
        .image = image,
        .time_ns = system_time_ns(),
    };
    record_send(header, record);
    if (record != on_stack)
        system_release(record, capacity);
}
