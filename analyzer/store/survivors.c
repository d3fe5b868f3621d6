#include "store/survivors.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"
#include "os/proc.h"

enum {
    POLL_MS = 5,
    MOST_LISTINGS = 4,
    /* Of /proc/PID/stat, counted from the state. */
    STAT_START_TIME = 19,
    STAT_MEMORY_SIZE = 20,
};

enum kinship {
    STRANGER,
    UNDECIDED, /* in the middle of an exec */
    SURVIVOR,
};

struct search {
    const struct run *run;
    int64_t least_pid;
    struct map strangers;
    bool undecided;
};

/* Its clock also counts time in suspend, so no process of the run seems too old. */
static bool is_alive_and_younger(int pid, const struct run *run)
{
    const char *stat = disk_read(proc_path(pid, "stat"), NULL);
    string_list fields = text_words(stat ? strrchr(stat, ')') : NULL, ") ");
    int64_t tick_ns = NANOSECONDS_PER_SECOND / sysconf(_SC_CLK_TCK), started;
    return fields.count > STAT_MEMORY_SIZE && !text_equal(fields.items[STAT_MEMORY_SIZE], "0") &&
           text_to_integer(fields.items[STAT_START_TIME], &started) &&
           started >= run->started_clock_ns / tick_ns;
}

/* setproctitle writes over the environment, and then only the beacon's mapping tells. */
static enum kinship kinship_of(int pid, const struct run *run)
{
    size_t size;
    const char *environment =
        is_alive_and_younger(pid, run) ? disk_read(proc_path(pid, "environ"), &size) : NULL;
    if (!environment)
        return STRANGER;
    if (memmem(environment, size, run->spool, strlen(run->spool)))
        return SURVIVOR;
    if (text_contains(disk_read(proc_path(pid, "maps"), NULL), strrchr(run->spool, '/')))
        return SURVIVOR;
    /* It may have begun an exec since the environment was read. */
    size_t size_now;
    const char *now = disk_read(proc_path(pid, "environ"), &size_now);
    return now && size && size_now == size && memcmp(now, environment, size) == 0 ? STRANGER
                                                                                  : UNDECIDED;
}

/* Pids cannot come round twice in a second, so a short run need not look at the whole machine. */
static int64_t least_pid_of(const struct run *run)
{
    string_list load = text_words(disk_read("/proc/loadavg", NULL), " \n");
    int64_t last_pid;
    bool is_brief = clock_monotonic_ns() - run->started_clock_ns < NANOSECONDS_PER_SECOND;
    return is_brief && text_to_integer(list_last(&load), &last_pid) && last_pid >= run->pid
               ? run->pid
               : 1;
}

static enum kinship examine(int pid, const struct run *run)
{
    struct pool *scratch = pool_create(), *lasting = pool_use(scratch);
    enum kinship kinship = kinship_of(pid, run);
    pool_use(lasting);
    pool_destroy(scratch);
    return kinship;
}

/* A daemon forks and leaves, so the list is read again while it shows new processes. */
static int find_survivor(struct search *search)
{
    bool has_news = true;
    search->undecided = false;
    for (int listing = 0; has_news && listing < MOST_LISTINGS; listing++) {
        has_news = false;
        string_list names = disk_list("/proc");
        list_each (name, &names) {
            int64_t pid;
            if (!text_to_integer(name, &pid) || pid < search->least_pid || pid == getpid() ||
                map_has(&search->strangers, name))
                continue;
            enum kinship kinship = examine((int)pid, search->run);
            if (kinship == SURVIVOR)
                return (int)pid;
            search->undecided |= kinship == UNDECIDED;
            has_news |= kinship == STRANGER && map_add(&search->strangers, name);
        }
    }
    return 0;
}

struct survivor survivors_await(const struct run *run, int patience_ms)
{
    struct search search = {.run = run, .least_pid = least_pid_of(run)};
    int64_t deadline_ns = clock_monotonic_ns() + patience_ms * NANOSECONDS_PER_MILLISECOND;
    int pid;
    while (((pid = find_survivor(&search)) || search.undecided) &&
           clock_monotonic_ns() < deadline_ns)
        poll(NULL, 0, POLL_MS);
    return (struct survivor){pid, pid ? disk_link_target(proc_path(pid, "exe")) : NULL};
}
