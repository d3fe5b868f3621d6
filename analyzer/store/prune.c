#include "store/prune.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

/* Lines of "NAME MODIFIED SIZE", which spare a stat of every trace on every run. */
#define LEDGER ".sizes"

enum {
    MOST_TRACES = 2000,
    MOST_BYTES = 256 << 20,
    MEASURED_PER_TRACE_ADDED = 6,
    REMOVED_PER_TRACE_ADDED = 3,
};

struct entry {
    const char *name;
    int64_t modified_ns;
    int64_t size;
};
typedef LIST(struct entry) entry_list;

static struct map read_ledger(const char *directory)
{
    struct map entries = {0};
    string_list lines = text_lines(disk_read(path_join(directory, LEDGER), NULL));
    list_each (line, &lines) {
        string_list words = text_words(line, " ");
        struct entry *entry = NEW(struct entry);
        if (words.count == 3 && text_to_integer(words.items[1], &entry->modified_ns) &&
            text_to_integer(words.items[2], &entry->size))
            map_put(&entries, entry->name = words.items[0], entry);
    }
    return entries;
}

static struct entry *measure(const char *directory, const char *name)
{
    struct stat status;
    if (stat(path_join(directory, name), &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    struct entry *entry = NEW(struct entry);
    *entry = (struct entry){name, clock_nanoseconds(status.st_mtim), status.st_size};
    return entry;
}

static int newest_first(const void *left, const void *right)
{
    int64_t left_time = ((const struct entry *)left)->modified_ns;
    int64_t right_time = ((const struct entry *)right)->modified_ns;
    return (left_time < right_time) - (left_time > right_time);
}

static entry_list list_entries(const char *directory, int64_t calls)
{
    entry_list entries = {0};
    string_list names = disk_list(directory);
    struct map ledger = strings_contain(&names, LEDGER) ? read_ledger(directory) : (struct map){0};
    list_each (name, &names) {
        if (!text_matches(name, PRUNABLE_NAME))
            continue;
        struct entry *entry = map_get(&ledger, name);
        if (!entry && calls-- > 0)
            entry = measure(directory, name);
        if (entry)
            list_push(&entries, entry);
    }
    list_sort(&entries, newest_first);
    return entries;
}

/* A trace that was measured while its program ran has been written again since. */
static bool remove_unless_renewed(const char *directory, struct entry *entry)
{
    const struct entry *now = measure(directory, entry->name);
    if (now && now->modified_ns != entry->modified_ns) {
        *entry = *now;
        return false;
    }
    return !now || unlink(path_join(directory, entry->name)) == 0;
}

/* What is past the limits among the traces measured so far is past them among all. */
void prune_directory(const char *directory, int64_t added)
{
    int64_t removals = added * REMOVED_PER_TRACE_ADDED, bytes = 0;
    entry_list entries = list_entries(directory, added * MEASURED_PER_TRACE_ADDED);
    struct buffer ledger = {0};
    list_each (entry, &entries) {
        bytes += entry->size;
        bool is_past_limits = entry_index && (entry_index >= MOST_TRACES || bytes > MOST_BYTES);
        bool is_oldest = (int64_t)(entries.count - entry_index) <= removals;
        if (!is_past_limits || !is_oldest || !remove_unless_renewed(directory, entry))
            buffer_format(&ledger, "%s %" PRId64 " %" PRId64 "\n", entry->name, entry->modified_ns,
                          entry->size);
    }
    if (entries.count >= MEASURED_PER_TRACE_ADDED)
        disk_replace(path_join(directory, LEDGER), ledger.data, ledger.size);
}
