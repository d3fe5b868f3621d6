#include "store/destination.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"
#include "preload/record.h"
#include "store/scratch.h"
#include "store/store.h"

enum {
    LONGEST_PROGRAM_NAME = 40
};

static const char *expand(const char *pattern, const struct run *run)
{
    struct buffer path = {0};
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("hpr%", at[1]))
            buffer_add_char(&path, *at);
        else if (*++at == 'h')
            buffer_add(&path, text_or(run->host, "unknown"));
        else if (*at == 'p')
            buffer_format(&path, "%d", run->pid);
        else if (*at == 'r')
            buffer_format(&path, "%" PRId64, run->rank.value);
        else
            buffer_add_char(&path, '%');
    }
    return buffer_text(&path);
}

static const char *requested_path(const char *pattern, const struct run *run)
{
    const char *typed = expand(pattern, run), *existing = disk_real_path(typed);
    if (!*typed)
        die("-o needs a file name");
    if (text_equal(existing, "/dev/null"))
        return NULL;
    if (disk_is_directory(typed) || text_ends_with(typed, "/"))
        die("cannot write the trace to %s: it is a directory; name a file, such as %s", typed,
            path_join(typed, "rank-%r.trace"));
    if (disk_exists(typed) && !disk_is_file(typed))
        die("cannot write the trace to %s: it is not a regular file", typed);
    const char *directory = disk_real_path(path_parent(typed));
    if (!directory || (existing && access(existing, W_OK) != 0))
        die_errno("cannot write the trace to %s", typed);
    if (run->rank.value > 0 && !strchr(pattern, '%') && disk_exists(typed))
        complain("rank %" PRId64 " replaces %s; put %%r in -o to keep a trace for each rank",
                 run->rank.value, typed);
    return text_or(existing, path_join(directory, path_name(typed)));
}

const char *destination_in(const char *directory, const struct run *run)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const char *program = run->kind == RUN_DOCTOR ? "doctor" : path_name(run->command.items[0]);
    program += strspn(program, ".-");
    program = text_slice(text_slice(program, strspn(program, plain)), LONGEST_PROGRAM_NAME);

    char when[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){run->started_unix}, &local))
        strftime(when, sizeof when, "%m%d-%H%M", &local);
    /* Many hosts may share the folder, and their pids and clocks can be the same. */
    const char *identity =
        text_format("%s %d %" PRId64, text_or(run->host, ""), run->pid, run->started_clock_ns);
    return text_format("%s/%s-%s-%08x" STORE_SUFFIX, directory, *program ? program : "run", when,
                       record_hash(RECORD_HASH_SEED, identity, strlen(identity)));
}

static const char *default_path(const struct run *run)
{
    /* A read-only home is usual in a container. */
    const char *directory = store_is_writable() ? store_directory() : scratch_directory();
    return directory ? destination_in(directory, run) : NULL;
}

const char *destination_choose(const char *pattern, const struct run *run)
{
    return pattern ? requested_path(pattern, run) : default_path(run);
}
