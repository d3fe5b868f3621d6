#include "facts/dpkg.h"

#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/listing.h"
#include "trace/components.h"

struct dpkg_index {
    const char *folder;
    string_list unread; /* the packages' lists of files, the likeliest last */
    struct listing files;
    struct listing_text *status;
};

/* Most files that a program loads belong to a package with a shlibs file, and those are a small
 * part of what is listed. Next come the other packages that are built for each architecture. */
static int likelihood(const struct map *names, const char *list)
{
    const char *package = text_slice(list, strlen(list) - strlen(".list"));
    if (text_matches_any(package, "*-dev *-dev:* *-doc *-data"))
        return 0;
    if (map_has(names, text_format("%s.shlibs", package)))
        return 3;
    return text_matches_any(package, "*:* python3*") ? 2 : 1;
}

static struct dpkg_index *index_of(struct trace *trace)
{
    struct inventory *inventory = inventory_of(trace);
    if (inventory->dpkg)
        return inventory->dpkg;
    struct dpkg_index *index = inventory->dpkg = NEW(struct dpkg_index);
    index->folder = text_or(getenv("DPKG_ADMINDIR"), "/var/lib/dpkg");
    string_list names = disk_list(path_join(index->folder, "info")), tiers[4] = {0};
    struct map shlibs = {0};
    list_each (name, &names)
        if (text_ends_with(name, ".shlibs"))
            map_add(&shlibs, name);
    list_each (name, &names)
        if (text_ends_with(name, ".list"))
            list_push(&tiers[likelihood(&shlibs, name)], name);
    array_each (tier, tiers)
        list_each (name, tier)
            list_push(&index->unread, name);
    return index;
}

static bool read_more(struct dpkg_index *index)
{
    enum {
        BATCH = 32
    };
    bool has_more = index->unread.count > 0;
    for (int count = 0; count < BATCH && index->unread.count; count++) {
        const char *name = index->unread.items[--index->unread.count];
        char *path = text_format("%s/info/%s", index->folder, name);
        struct listing_text *text = listing_text_map(path, path);
        if (text)
            listing_add(&index->files, text);
    }
    return has_more;
}

/* A package lists /lib/x where the merged /usr has /usr/lib/x, and may list through other links. */
static bool is_same_place(const char *listed, const char *path)
{
    return text_equal(listed, path) ||
           (text_equal(path_name(listed), path_name(path)) &&
            text_equal(disk_real_path(path_parent(listed)), path_parent(path)));
}

static const struct mention *find_mention(const struct dpkg_index *index, const char *path)
{
    mention_list mentions = listing_find(&index->files, path_name(path));
    list_each (mention, &mentions)
        if (is_same_place(mention_line(mention), path))
            return mention;
    return NULL;
}

static const char *field_of(const char *paragraph, const char *name)
{
    const char *value = text_after(paragraph, text_format("\n%s: ", name));
    return value ? text_slice(value, strcspn(value, "\n")) : NULL;
}

/* The status file has a paragraph for each package and architecture. */
static const char *installed_version(struct dpkg_index *index, const char *name,
                                     const char *architecture)
{
    if (!index->status)
        index->status = listing_text_map(path_join(index->folder, "status"), NULL);
    if (!index->status)
        return NULL;
    const char *heading = text_format("Package: %s\n", name), *end = index->status->end;
    for (const char *at = index->status->start;
         (at = memmem(at, (size_t)(end - at), heading, strlen(heading))); at++) {
        const char *next = text_or(memmem(at, (size_t)(end - at), "\n\n", 2), end);
        const char *paragraph = text_slice(at, (size_t)(next - at));
        if (!architecture || text_equal(field_of(paragraph, "Architecture"), architecture))
            return field_of(paragraph, "Version");
    }
    return NULL;
}

static struct package *package_of(struct trace *trace, const char *list, const char *stem)
{
    struct package *package = trace_package(trace, list);
    if (!package) {
        const char *name = path_name(stem);
        package = trace_add_package(trace, list, text_or(text_before(name, ":"), name));
        package->installer = INSTALLER_DPKG;
        package->version = installed_version(index_of(trace), package->name, text_after(name, ":"));
    }
    return package;
}

static const char *recorded_digest(const char *stem, const char *listed)
{
    string_list lines = text_lines(disk_read(text_format("%s.md5sums", stem), NULL));
    list_each (line, &lines)
        if (text_equal(text_after(line, "  "), listed + 1))
            return text_before(line, "  ");
    return NULL;
}

void dpkg_find_receipts(struct trace *trace, const char *path, receipt_list *receipts)
{
    struct dpkg_index *index = index_of(trace);
    const struct mention *mention;
    while (!(mention = find_mention(index, path)))
        if (!read_more(index))
            return;
    const char *list = mention->text->source;
    const char *stem = text_slice(list, strlen(list) - strlen(".list"));
    struct receipt *receipt = receipts_add(receipts, package_of(trace, list, stem));
    if (library_component(path)) {
        receipt->digest = recorded_digest(stem, mention_line(mention));
        receipt->digest_tool = "md5sum";
    }
}
