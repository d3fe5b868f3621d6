#include "preload/runtime/beacon.h"

#include "preload/beacon_record.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_PATH = 512
};

static struct watcher {
    char path[LONGEST_PATH];
    struct beacon *beacon;
} watchers[RECORDS_FOLDERS_MAX];
static size_t watcher_count;

/* Copies the first entry of a list, and returns the rest. */
static const char *take_entry(const char *list, struct string_builder *entry)
{
    size_t length = string_span_until(list, ':');
    string_append_bytes(entry, list, length);
    return list + length + (list[length] == ':');
}

static struct beacon *map_beacon(const char *path)
{
    long descriptor = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return NULL;
    long address = SYSTEM_CALL(SYS_mmap, NULL, sizeof(struct beacon), PROT_READ | PROT_WRITE,
                               MAP_SHARED, descriptor, 0);
    system_close((int)descriptor);
    return address < 0 ? NULL : (struct beacon *)address; // NOLINT(performance-no-int-to-ptr)
}

void beacon_start(const char *folders)
{
    while (*folders && watcher_count < RECORDS_FOLDERS_MAX) {
        struct watcher *watcher = &watchers[watcher_count];
        struct string_builder path = string_builder_over(watcher->path, sizeof watcher->path);
        folders = take_entry(folders, &path);
        string_append(&path, "/" BEACON_FILE);
        watcher->beacon = map_beacon(watcher->path);
        watcher_count += watcher->beacon != NULL;
    }
}

static bool is_reachable(const char *path, int mode)
{
    long result = SYSTEM_CALL(SYS_faccessat, AT_FDCWD, path, mode);
    return result != -ENOENT && result != -ENOTDIR && result != -EACCES && result != -EROFS;
}

static void raise_beacon(struct beacon *beacon, const char *program)
{
    /* The kernel writes first. On a full disk it gets an error where a store gets SIGBUS. */
    if (SYSTEM_CALL(SYS_clock_gettime, CLOCK_REALTIME, beacon->raised) == 0 && program &&
        !beacon->program[0])
        memcpy(beacon->program, program, string_length_within(program, sizeof beacon->program - 1));
}

static bool lacks_preload(char *const *environment)
{
    for (const char *list = environment_get(environment, "LD_PRELOAD"); list && *list;) {
        char path[LONGEST_PATH];
        struct string_builder entry = string_builder_over(path, sizeof path);
        list = take_entry(list, &entry);
        if (string_ends_with(path, "/" PRELOAD_FILE) && !string_contains(path, " "))
            return !is_reachable(path, R_OK);
    }
    return false;
}

void beacon_check(const char *program, char *const *environment)
{
    bool is_untraced = lacks_preload(environment);
    for (size_t index = 0; index < watcher_count; index++)
        if (is_untraced || !is_reachable(watchers[index].path, W_OK))
            raise_beacon(watchers[index].beacon, program);
}
