#include "store/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"
#include "store/finish.h"
#include "store/input.h"
#include "store/prune.h"
#include "store/ranks.h"
#include "store/scratch.h"
#include "trace/format.h"

#define ELSEWHERE_LINK ".elsewhere"

struct stored {
    const char *path;
    int64_t modified_ns;
};
typedef LIST(struct stored) stored_list;

const char *store_directory(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (text_starts_with(state, "/"))
        return path_join(state, "cudatrace");
    return text_starts_with(home, "/") ? path_join(home, ".local/state/cudatrace") : NULL;
}

bool store_is_writable(void)
{
    const char *directory = store_directory();
    return directory && disk_make_directories(directory) && access(directory, W_OK) == 0;
}

static void add_stored(stored_list *list, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    struct stored *stored = NEW(struct stored);
    *stored = (struct stored){path, clock_nanoseconds(status.st_mtim)};
    list_push(list, stored);
}

static void add_matching(stored_list *list, const char *directory, const char *pattern)
{
    string_list names = disk_list(directory);
    list_each (name, &names)
        if (text_matches(name, pattern))
            add_stored(list, path_join(directory, name));
}

static int newest_first(const void *left, const void *right)
{
    int64_t left_time = ((const struct stored *)left)->modified_ns;
    int64_t right_time = ((const struct stored *)right)->modified_ns;
    return (left_time < right_time) - (left_time > right_time);
}

void store_remember(const char *path)
{
    const char *directory = store_directory();
    if (text_equal(path_parent(path), directory) || !store_is_writable())
        return;
    const char *link = path_join(directory, ELSEWHERE_LINK);
    unlink(link);
    if (symlink(path, link) != 0)
        return; /* Another rank got there first. */
}

void store_prune(const struct run *run)
{
    struct seat seat = ranks_seat(run);
    /* One rank is enough to tidy a folder that they all share. */
    if (seat.rank == 0)
        prune_directory(store_is_writable() ? store_directory() : scratch_directory(),
                        MIN(MAX(seat.size, 1), INT32_MAX));
}

static const char *latest_trace(void)
{
    const char *directory = store_directory();
    stored_list traces = {0};
    add_matching(&traces, directory, "*" STORE_SUFFIX);
    if (directory)
        add_stored(&traces, disk_link_target(path_join(directory, ELSEWHERE_LINK)));
    if (!store_is_writable())
        add_matching(&traces, scratch_directory(), PRUNABLE_NAME);
    if (!traces.count)
        die("there is no trace in %s yet: run `cudatrace COMMAND` first, or name a trace",
            text_or(directory, "$XDG_STATE_HOME/cudatrace"));
    list_sort(&traces, newest_first);
    return traces.items[0]->path;
}

bool store_holds_trace(const char *path)
{
    struct input input;
    if (!disk_is_file(path) || input_open(path, &input))
        return false;
    bool recognized = trace_is_recognized(input.data, input.size);
    input_close(&input);
    return recognized;
}

const struct run *store_peek(const char *path)
{
    struct input input;
    if (input_open(path, &input))
        return NULL;
    const struct run *run = trace_decode_run(input.data, input.size);
    input_close(&input);
    return run;
}

/* -o takes any name, so the contents decide. A damaged one counts by its name, to be reported. */
static bool seems_a_trace(const char *path)
{
    if (text_matches_any(path, "*" STORE_SUFFIX " *" STORE_SUFFIX ".gz"))
        return disk_is_file(path) || !disk_exists(path);
    return disk_is_file(path) && !text_ends_with(path, ".gz") && store_holds_trace(path);
}

static int in_natural_order(const void *left, const void *right)
{
    return strverscmp(left, right);
}

static string_list traces_in(const char *directory)
{
    if (access(directory, R_OK | X_OK) != 0)
        die_errno("cannot read %s", directory);
    string_list names = disk_list(directory), paths = {0};
    list_sort(&names, in_natural_order);
    list_each (name, &names)
        if (*name != '.' && seems_a_trace(path_join(directory, name)))
            list_push(&paths, path_join(directory, name));
    if (!paths.count)
        die("the directory %s holds no trace", directory);
    return paths;
}

struct found_traces store_find(int count, char **arguments)
{
    struct found_traces found = {0};
    string_list in_folders = {0};
    if (!count)
        list_push(&found.paths, latest_trace());
    for (int index = 0; index < count; index++) {
        if (!disk_is_directory(arguments[index])) {
            list_push(&found.paths, arguments[index]);
            continue;
        }
        string_list paths = traces_in(arguments[index]);
        list_each (path, &paths)
            list_push(&in_folders, path);
    }
    found.amiss = ranks_call_roll(&in_folders);
    list_each (path, &in_folders)
        list_push(&found.paths, path);
    return found;
}

struct trace *store_try_open(const char *path, const char **problem)
{
    struct input input;
    *problem = input_open(path, &input);
    if (*problem)
        return NULL;
    struct trace *trace = trace_decode(input.data, input.size, problem);
    if (!trace)
        *problem = text_format("%s %s", text_equal(path, "-") ? "the standard input" : path,
                               text_or(input_unpacking_advice(path, &input), *problem));
    input_close(&input);
    if (!trace)
        return NULL;
    trace->source = path;
    if (trace->run.spool)
        finish_abandoned(trace, input.is_plain_file);
    return trace;
}

struct trace *store_open(const char *path)
{
    const char *problem;
    struct trace *trace = store_try_open(path, &problem);
    if (!trace)
        die("%s", problem);
    return trace;
}

struct trace *store_open_one(const char *argument)
{
    if (!disk_is_directory(argument))
        return store_open(argument ? argument : latest_trace());
    string_list paths = traces_in(argument);
    if (paths.count > 1)
        die("the directory %s holds %zu traces: name one, such as %s", argument, paths.count,
            paths.items[0]);
    return store_open(paths.items[0]);
}

bool store_save(const struct trace *trace)
{
    struct buffer file = trace_encode(trace);
    return disk_replace(trace->source, file.data, file.size);
}
