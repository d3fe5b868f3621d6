#include "facts/packages/overlaps.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/packages/contents.h"
#include "facts/packages/owner.h"
#include "graph/graph.h"

/* Many wheels ship these by mistake. */
#define STRAY_FOLDERS "test tests doc docs example examples"

struct listed {
    const struct package *package;
    const char *digest;
};

/* A folder that has code of its own is one package, however many put files in it. */
static void add_next_level(struct package *package, const char *module,
                           const content_list *contents)
{
    string_list parts = {0};
    const char *previous = NULL;
    size_t direct_files = 0;
    list_each (content, contents) {
        const char *below = text_or(path_relative(content->path, module), "");
        direct_files += !strchr(below, '/') && !text_equal(below, "__init__.py");
        if (strchr(below, '/') && !text_starts_with(content->path, text_or(previous, "/"))) {
            strings_push_unique(&parts, path_join(module, text_before(below, "/")));
            previous = text_format("%s/", list_last(&parts));
        }
    }
    list_each (part, &parts)
        if (!direct_files)
            list_push(&package->modules, part);
}

/* Which copy of a binary is there says the most, and then which __init__.py. */
static int weight_of(const char *path)
{
    if (content_is_binary(path))
        return text_contains(path, ".cpython-") || text_contains(path, ".abi3.") ? 3 : 2;
    return text_equal(text_after(path, "/"), "__init__.py");
}

static void note_shared(struct package *package, const struct package *other, const char *module,
                        const char *path)
{
    struct overlap *overlap = NULL;
    list_each (known, &package->overlaps)
        if (known->package == other->record && known->module == module)
            overlap = known;
    if (!overlap) {
        overlap = NEW(struct overlap);
        *overlap = (struct overlap){.package = other->record, .module = module, .example = path};
        list_push(&package->overlaps, overlap);
    }
    overlap->file_count++;
    if (weight_of(path) > weight_of(overlap->example))
        overlap->example = path;
}

static int by_time(const void *left, const void *right)
{
    int64_t first = ((const struct package *)left)->installed_unix;
    int64_t second = ((const struct package *)right)->installed_unix;
    return (first > second) - (first < second);
}

static void compare_sharers(struct trace *trace, const char *module, package_list *sharers)
{
    list_sort(sharers, by_time);
    struct map files = {0};
    list_each (package, sharers) {
        content_list contents = contents_of(trace, package, module);
        add_next_level(package, module, &contents);
        list_each (content, &contents) {
            const struct listed *earlier = map_get(&files, content->path);
            bool is_same =
                earlier && (earlier->package == package ||
                            (content->digest && text_equal(content->digest, earlier->digest)));
            if (earlier && !is_same)
                note_shared(package, earlier->package, module, content->path);
            struct listed *listed = NEW(struct listed);
            *listed = (struct listed){package, content->digest};
            map_put(&files, content->path, listed);
        }
    }
}

static int by_size(const void *left, const void *right)
{
    return ((const struct overlap *)right)->file_count - ((const struct overlap *)left)->file_count;
}

/* One for each other package. */
static void keep_largest(struct trace *trace, struct package *package)
{
    overlap_list all = package->overlaps;
    struct map others = {0};
    package->overlaps = (overlap_list){0};
    list_sort(&all, by_size);
    list_each (overlap, &all) {
        if (!map_add(&others, overlap->package))
            continue;
        overlap->example = path_join(package->site, overlap->example);
        overlap->on_disk = owner_record_of(trace, overlap->example);
        list_push(&package->overlaps, overlap);
    }
}

void overlaps_find(struct trace *trace, const char *site)
{
    package_list packages = {0};
    struct map sharers = {0};
    string_list shared = {0};
    list_each (package, &trace->packages)
        if (text_equal(package->site, site))
            list_push(&packages, package);
    list_each (package, &packages)
        list_each (module, &package->modules) {
            if (!map_has(&sharers, module))
                map_put(&sharers, module, NEW(package_list));
            package_list *list = map_get(&sharers, module);
            list_push(list, package);
            if (list->count == 2 && !text_matches_any(module, STRAY_FOLDERS))
                list_push(&shared, module);
        }
    list_each (module, &shared)
        compare_sharers(trace, module, map_get(&sharers, module));
    list_each (package, &packages)
        keep_largest(trace, package);
}
