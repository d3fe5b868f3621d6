#include "store/destination.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"
#include "preload/record.h"
#include "store/prune.h"
#include "store/ranks.h"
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

static bool holds_other_data(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0 && !store_holds_trace(path);
}

/* The format of a report that a file of this name would hold. */
static const char *format_suggested_by(const char *path)
{
    if (text_matches_any(path, "*.html *.htm"))
        return "html";
    if (text_ends_with(path, ".md"))
        return "markdown";
    if (text_matches_any(path, "*.txt *.log"))
        return "text";
    return text_ends_with(path, ".json") ? "json" : NULL;
}

static void say_how_to_save_report(const char *path)
{
    const char *format = format_suggested_by(path);
    if (format)
        complain("-o saves the trace, not the report. For that, use `-o run.trace` and then "
                 "`cudatrace report --format %s run.trace > %s`",
                 format, escape_for_shell(path));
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
    if (existing && access(existing, R_OK | W_OK) != 0)
        die_errno("cannot write the trace to %s", typed);
    say_how_to_save_report(typed);
    if (holds_other_data(typed))
        die("cannot write the trace to %s: it holds something other than a trace; remove it, or "
            "give -o another name",
            typed);
    const char *parent = path_parent(typed);
    const char *directory = disk_make_directories(parent) ? disk_real_path(parent) : NULL;
    if (!directory)
        die_errno("cannot write the trace to %s", typed);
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

static bool is_other_rank(const struct run *held, const struct run *run)
{
    return held->rank.known && run->rank.known && held->rank.value != run->rank.value &&
           text_equal(ranks_seat(held).job, ranks_seat(run).job);
}

/* The fine clock counts from one host's boot, so the coarse one has to agree. */
static bool overlapped(const struct run *held, const struct run *run)
{
    int64_t seconds = held->duration_ns / NANOSECONDS_PER_SECOND;
    if (!text_equal(held->host, run->host))
        return held->started_unix > run->started_unix - seconds;
    return held->started_clock_ns != run->started_clock_ns &&
           held->started_unix >= run->started_unix - seconds - 1 &&
           held->started_clock_ns > run->started_clock_ns - held->duration_ns;
}

static const char *with_label(const char *path, const char *label)
{
    size_t stem = strlen(path) - (text_ends_with(path, STORE_SUFFIX) ? strlen(STORE_SUFFIX) : 0);
    return text_format("%s-%s" STORE_SUFFIX, text_slice(path, stem), label);
}

void destination_give_way(struct trace *trace)
{
    if (text_matches(path_name(trace->source), PRUNABLE_NAME))
        return;
    const struct run *run = &trace->run, *held = store_peek(trace->source);
    const char *wanted = trace->source, *holder, *label = text_format("pid%d", run->pid);
    if (held && is_other_rank(held, run)) {
        holder = text_format("rank %" PRId64 "'s trace (put %%r in -o)", held->rank.value);
        label = text_format("rank%" PRId64, run->rank.value);
    } else if (held && overlapped(held, run)) {
        holder = "the trace of a run at the same time (put %h-%p in -o)";
    } else if (!held && holds_other_data(wanted)) {
        holder = "something other than a trace";
    } else {
        return;
    }
    trace->source = with_label(wanted, label);
    if (holds_other_data(trace->source))
        trace->source = destination_in(path_parent(wanted), run);
    complain("%s holds %s, so this trace goes to %s", wanted, holder, trace->source);
}

const char *destination_choose(const char *pattern, const struct run *run)
{
    return pattern ? requested_path(pattern, run) : default_path(run);
}
