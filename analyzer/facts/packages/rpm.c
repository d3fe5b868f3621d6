#include "facts/packages/rpm.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "os/disk.h"
#include "os/subprocess.h"

enum {
    RPM_TIMEOUT_MS = 10000,
    PATHS_PER_CALL = 500,
};

enum column {
    COLUMN_NAME,
    COLUMN_VERSION,
    COLUMN_ARCHITECTURE,
    COLUMN_SIZE,
    COLUMN_PATH,
    COLUMN_COUNT,
};

/* A line for each file of each package that owns one of the paths. */
static const char query_format[] =
    "[%{=NAME}\\t%{=VERSION}-%{=RELEASE}\\t%{=ARCH}\\t%{FILESIZES}\\t%{FILENAMES}\\n]";

static const char *database_folder(struct trace *trace)
{
    static const char *const folders[] = {"/usr/lib/sysimage/rpm", "/var/lib/rpm"};
    array_each (folder, folders)
        if (inventory_list(trace, *folder)->count)
            return *folder;
    return NULL;
}

static const char *query(const char *database, const string_list *paths, size_t first)
{
    /* A conda environment on the library path breaks the system's rpm. */
    const char *const command[] = {"env", "-u",       "LD_LIBRARY_PATH", "-u",   "LD_PRELOAD",
                                   "rpm", "--dbpath", database,          "--qf", query_format,
                                   "-qf"};
    string_list arguments = {0};
    array_each (word, command)
        list_push(&arguments, *word);
    for (size_t index = first; index < paths->count && index < first + PATHS_PER_CALL; index++)
        list_push(&arguments, paths->items[index]);
    list_push(&arguments, NULL);
    return subprocess_output(arguments.items, RPM_TIMEOUT_MS, NULL);
}

/* A package is printed once for each path that it owns. */
static void add_answer(struct trace *trace, receipt_list *receipts, const char **row)
{
    const char *record = text_format("rpm:%s-%s.%s", row[COLUMN_NAME], row[COLUMN_VERSION],
                                     row[COLUMN_ARCHITECTURE]);
    struct package *package = trace_add_package(trace, record, row[COLUMN_NAME]);
    package->installer = INSTALLER_RPM;
    package->version = row[COLUMN_VERSION];
    list_each (receipt, receipts)
        if (receipt->package == package)
            return;
    struct optional *size = &receipts_add(receipts, package)->size;
    size->known = text_to_integer(row[COLUMN_SIZE], &size->value);
}

static void read_answers(struct trace *trace, const char *output, const struct map *names)
{
    string_list lines = text_lines(output);
    list_each (line, &lines) {
        if (!map_has(names, path_name(line)))
            continue;
        string_list row = text_split(line, "\t");
        if (row.count != COLUMN_COUNT)
            continue;
        /* glibc lists /lib64, which is a link. */
        const char *listed = row.items[COLUMN_PATH];
        const char *path = path_join(disk_real_path(path_parent(listed)), path_name(listed));
        receipt_list *receipts = map_get(&inventory_of(trace)->rpm_answers, path);
        if (receipts)
            add_answer(trace, receipts, row.items);
    }
}

void rpm_prefetch(struct trace *trace, const string_list *paths)
{
    const char *database = database_folder(trace);
    if (!database)
        return;
    struct map *answers = &inventory_of(trace)->rpm_answers, names = {0};
    string_list unasked = {0};
    list_each (given, paths) {
        const char *path = inventory_real_path(trace, given);
        if (!path || map_has(answers, path) || inventory_prefix_of(trace, path_parent(path)))
            continue;
        map_put(answers, path, NEW(receipt_list));
        map_add(&names, path_name(path));
        list_push(&unasked, path);
    }
    for (size_t first = 0; first < unasked.count; first += PATHS_PER_CALL)
        read_answers(trace, query(database, &unasked, first), &names);
}

void rpm_find_receipts(struct trace *trace, const char *path, receipt_list *receipts)
{
    rpm_prefetch(trace, &(string_list){&path, 1, 1});
    const receipt_list *answer = map_get(&inventory_of(trace)->rpm_answers, path);
    if (answer)
        list_each (receipt, answer)
            list_push(receipts, receipt);
}
