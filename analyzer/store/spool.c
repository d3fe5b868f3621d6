#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "fold/family.h"
#include "fold/fold.h"
#include "os/disk.h"
#include "preload/beacon_record.h"
#include "preload/record.h"

#define SPOOL_PREFIX "records-"
#define FINGERPRINTS_FILE "tokens"

enum {
    ABANDONED_AFTER_SECONDS = 7 * 24 * 60 * 60,
    SPOOLS_CHECKED_PER_RUN = 2,
};

/* The descriptor that holds the lock, or -1. systemd-tmpfiles also spares a locked folder. */
static int lock_spool(const char *spool, int operation)
{
    int descriptor = open(spool, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool spool_is_in_use(const char *spool)
{
    int descriptor = lock_spool(spool, LOCK_SH);
    return descriptor < 0 || close(descriptor) != 0;
}

bool spool_exists(const char *spool)
{
    struct stat status;
    return text_starts_with(path_name(spool), SPOOL_PREFIX) && lstat(spool, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           disk_is_file(path_join(spool, RECORDS_FILE));
}

void spool_remove(const char *spool)
{
    int saved_errno = errno;
    unlink(path_join(spool, RECORDS_FILE));
    unlink(path_join(spool, RECORDS_INTACT_FILE));
    unlink(path_join(spool, BEACON_FILE));
    unlink(path_join(spool, FINGERPRINTS_FILE));
    rmdir(spool);
    errno = saved_errno;
}

/* What killed launchers left, and nobody came back for. Each run looks at a few others. */
static void remove_abandoned_spools(const char *scratch)
{
    string_list names = disk_list(scratch);
    size_t checked = 0;
    for (size_t step = 0; step < names.count && checked < SPOOLS_CHECKED_PER_RUN; step++) {
        const char *name = names.items[((size_t)getpid() + step) % names.count];
        if (!text_starts_with(name, SPOOL_PREFIX))
            continue;
        checked++;
        const char *spool = path_join(scratch, name);
        struct stat status;
        if (stat(path_join(spool, RECORDS_FILE), &status) == 0 &&
            status.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS && spool_exists(spool) &&
            !spool_is_in_use(spool))
            spool_remove(spool);
    }
}

/* A file that there is no room to fill stays empty, which its readers allow for. */
static bool create(const char *spool, const char *name, const void *data, size_t size)
{
    int descriptor = open(path_join(spool, name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct rlimit limit;
    if (descriptor >= 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur)
        disk_write_all(descriptor, data, size);
    return descriptor >= 0 && close(descriptor) == 0;
}

void spool_leave_fingerprints(const char *spool, const char *fingerprints)
{
    if (*fingerprints)
        create(spool, FINGERPRINTS_FILE, fingerprints, strlen(fingerprints));
}

const char *spool_fingerprints(const char *spool)
{
    return disk_read(path_join(spool, FINGERPRINTS_FILE), NULL);
}

const char *spool_create(const char *scratch)
{
    remove_abandoned_spools(scratch);
    char *spool = text_format("%s/" SPOOL_PREFIX "XXXXXX", scratch);
    if (!mkdtemp(spool))
        return NULL;
    if (lock_spool(spool, LOCK_EX) >= 0 && create(spool, RECORDS_FILE, "", 0) &&
        create(spool, RECORDS_INTACT_FILE, "", 0) &&
        create(spool, BEACON_FILE, &(struct beacon){0}, sizeof(struct beacon)))
        return spool;
    spool_remove(spool);
    return NULL;
}

static void read_beacon(const char *spool, struct trace *trace)
{
    size_t size;
    const struct beacon *beacon = (const void *)disk_read(path_join(spool, BEACON_FILE), &size);
    if (beacon && size == sizeof *beacon && beacon->raised[0])
        trace_add_gap(trace, GAP_PROCESS_UNTRACED,
                      "%s could not reach cudatrace's files, as with its own /tmp, root or user; "
                      "start cudatrace in there",
                      *beacon->program ? text_slice(beacon->program, sizeof beacon->program)
                                       : "a child");
}

void spool_fold(const char *spool, struct trace *trace)
{
    struct mapping records;
    if (!disk_map(path_join(spool, RECORDS_FILE), &records)) {
        trace_add_gap(trace, GAP_RECORDS_LOST, "the records in %s could not be read (%s)", spool,
                      strerror(errno));
        return;
    }
    if (trace->run.running)
        fold_family(trace, records.data, records.size);
    else
        capture_fold_records(trace, records.data, records.size);
    if (records.size > RECORDS_FILE_MAX - RECORD_SIZE_MAX)
        trace_add_gap(trace, GAP_RECORDS_LOST, "recording stopped at the limit of %d MiB",
                      RECORDS_FILE_MAX >> 20);
    else if (!disk_exists(path_join(spool, RECORDS_INTACT_FILE)))
        trace_add_gap(trace, GAP_RECORDS_LOST,
                      "some records could not be written (a full disk, or a limit on file size "
                      "or open files)");
    disk_unmap(&records);
    read_beacon(spool, trace);
}
