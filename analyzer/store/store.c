#include "store/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"
#include "store/finish.h"
#include "store/scratch.h"
#include "trace/format.h"

#define ELSEWHERE_LINK ".elsewhere"
#define HEX "[0-9a-f]"
/* Only files that cudatrace named are pruned. */
#define DEFAULT_NAME "*-[0-9]*-[0-9]*-" HEX HEX HEX HEX HEX HEX HEX HEX STORE_SUFFIX

enum {
    MOST_DEFAULT_TRACES = 2000,
    MOST_DEFAULT_BYTES = 256 << 20,
};

struct stored {
    const char *path;
    int64_t modified_ns;
    int64_t size;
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
    *stored = (struct stored){path, clock_nanoseconds(status.st_mtim), status.st_size};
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

static void prune_directory(const char *directory)
{
    stored_list traces = {0};
    add_matching(&traces, directory, DEFAULT_NAME);
    list_sort(&traces, newest_first);
    int64_t bytes = 0;
    list_each (stored, &traces) {
        bytes += stored->size;
        if (stored_index && (stored_index >= MOST_DEFAULT_TRACES || bytes > MOST_DEFAULT_BYTES))
            unlink(stored->path);
    }
}

void store_prune(void)
{
    prune_directory(store_directory());
    prune_directory(scratch_directory());
}

static const char *latest_trace(void)
{
    const char *directory = store_directory();
    stored_list traces = {0};
    add_matching(&traces, directory, "*" STORE_SUFFIX);
    if (directory)
        add_stored(&traces, disk_link_target(path_join(directory, ELSEWHERE_LINK)));
    if (!store_is_writable())
        add_matching(&traces, scratch_directory(), DEFAULT_NAME);
    if (!traces.count)
        die("there is no trace in %s yet: run `cudatrace COMMAND` first, or name a trace",
            text_or(directory, "$XDG_STATE_HOME/cudatrace"));
    list_sort(&traces, newest_first);
    return traces.items[0]->path;
}

/* -o takes any name, so the contents decide. A damaged one counts by its name, to be reported. */
static bool seems_a_trace(const char *path)
{
    struct mapping file;
    if (text_ends_with(path, STORE_SUFFIX))
        return !disk_is_directory(path);
    if (!disk_map(path, &file))
        return false;
    bool recognized = trace_is_recognized(file.data, file.size);
    disk_unmap(&file);
    return recognized;
}

static int in_natural_order(const void *left, const void *right)
{
    return strverscmp(left, right);
}

static void add_directory(string_list *paths, const char *directory)
{
    if (access(directory, R_OK | X_OK) != 0)
        die_errno("cannot read %s", directory);
    size_t before = paths->count;
    string_list names = disk_list(directory);
    list_sort(&names, in_natural_order);
    list_each (name, &names)
        if (*name != '.' && seems_a_trace(path_join(directory, name)))
            list_push(paths, path_join(directory, name));
    if (paths->count == before)
        die("the directory %s holds no trace", directory);
}

string_list store_find(int count, char **arguments)
{
    string_list paths = {0};
    if (!count)
        list_push(&paths, latest_trace());
    for (int index = 0; index < count; index++) {
        if (disk_is_directory(arguments[index]))
            add_directory(&paths, arguments[index]);
        else
            list_push(&paths, arguments[index]);
    }
    return paths;
}

struct trace *store_try_open(const char *path, const char **problem)
{
    struct mapping file;
    if (!disk_map(path, &file)) {
        const char *cause = errno == EINVAL ? "it is not a regular file" : strerror(errno);
        *problem = text_format("cannot read %s: %s", path, cause);
        return NULL;
    }
    struct trace *trace = trace_decode(file.data, file.size, problem);
    disk_unmap(&file);
    if (!trace) {
        *problem = text_format("%s %s", path, *problem);
        return NULL;
    }
    trace->source = path;
    if (trace->run.spool)
        finish_abandoned(trace);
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
    string_list paths = store_find(argument != NULL, (char **)&argument);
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
