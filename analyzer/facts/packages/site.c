#include "facts/packages/site.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/contents.h"
#include "facts/packages/distribution.h"
#include "facts/packages/listing.h"
#include "facts/packages/record.h"
#include "os/disk.h"

enum {
    SAMPLE_SIZE = 4096,
};

struct site {
    distribution_list distributions;
    struct listing files;
    bool is_listed;
    struct map checkouts; /* source folder to its editable install */
    bool has_checkouts;
};

static struct site *site_of(struct trace *trace, const char *folder)
{
    struct map *sites = &inventory_of(trace)->sites;
    struct site *site = map_get(sites, folder);
    if (site)
        return site;
    site = NEW(struct site);
    map_put(sites, folder, site);
    const string_list *entries = inventory_list(trace, folder);
    list_each (entry, entries) {
        struct distribution *distribution = distribution_from_entry(folder, entry);
        if (distribution)
            list_push(&site->distributions, distribution);
    }
    return site;
}

static bool is_egg(const struct distribution *distribution)
{
    return !text_ends_with(distribution->path, ".dist-info");
}

static const char *record_fault(const struct listing_text *text)
{
    size_t size = (size_t)(text->end - text->start);
    size = size < SAMPLE_SIZE ? size : SAMPLE_SIZE;
    if (!size)
        return "is empty";
    if (memchr(text->start, '\0', size))
        return "is not UTF-8 text";
    return memchr(text->start, ',', size) ? NULL : "is not separated by commas";
}

static void add_file_list(struct site *site, struct distribution *distribution)
{
    const char *path =
        path_join(distribution->path, is_egg(distribution) ? "installed-files.txt" : "RECORD");
    struct listing_text *text = listing_text_map(path, distribution);
    if (!is_egg(distribution)) {
        const char *fault =
            text ? record_fault(text) : text_format("cannot be read: %s", strerror(errno));
        distribution->problem = fault ? text_format("%s %s", path, fault) : NULL;
    }
    distribution->file_list = distribution->problem ? NULL : text;
    if (distribution->file_list)
        listing_add(&site->files, text);
}

static struct site *listed_site_of(struct trace *trace, const char *folder)
{
    struct site *site = site_of(trace, folder);
    if (!site->is_listed)
        list_each (distribution, &site->distributions)
            add_file_list(site, distribution);
    site->is_listed = true;
    return site;
}

static struct record_row mention_entry(const struct mention *mention)
{
    const struct distribution *distribution = mention->text->source;
    const char *line = mention_line(mention);
    if (is_egg(distribution))
        return (struct record_row){.path = path_normalize(path_join(distribution->path, line))};
    struct record_row entry = record_row_parse(line);
    entry.path = path_normalize(path_join(distribution->site, entry.path));
    return entry;
}

void site_find_receipts(struct trace *trace, const char *folder, const char *path, bool repackaged,
                        receipt_list *receipts)
{
    const char *tail = text_or(path_relative(path, folder), path_name(path));
    mention_list mentions = listing_find(&listed_site_of(trace, folder)->files, tail);
    const struct distribution *previous = NULL;
    list_each (mention, &mentions) {
        struct distribution *distribution = mention->text->source;
        struct record_row entry = mention_entry(mention);
        if (distribution == previous || !text_equal(entry.path, path) ||
            distribution_is_repackaged(trace, distribution) != repackaged)
            continue;
        previous = distribution;
        struct receipt *receipt = receipts_add(receipts, distribution_package(trace, distribution));
        if (!repackaged) {
            receipt->size = entry.size;
            receipt->digest = entry.digest;
        }
    }
}

string_list site_find_named(struct trace *trace, const char *folder, const char *name)
{
    string_list paths = {0};
    mention_list mentions = listing_find(&listed_site_of(trace, folder)->files, name);
    list_each (mention, &mentions) {
        const char *path = mention_entry(mention).path;
        if (text_equal(path_name(path), name))
            list_push(&paths, path);
    }
    return paths;
}

package_list site_listers_of_absent(struct trace *trace, const char *folder, const char *name)
{
    package_list listers = {0};
    mention_list mentions = listing_find(&listed_site_of(trace, folder)->files, name);
    list_each (mention, &mentions) {
        const struct distribution *distribution = mention->text->source;
        struct package *package = trace_package(trace, distribution->path);
        if (package && !disk_exists(mention_entry(mention).path))
            list_push(&listers, package);
    }
    return listers;
}

struct package *site_module_owner(struct trace *trace, const char *folder, const char *path)
{
    const char *relative = path_relative(path, folder);
    const char *module = relative ? text_slice(relative, strcspn(relative, "/.")) : NULL;
    const struct site *site = listed_site_of(trace, folder);
    list_each (distribution, &site->distributions) {
        string_list modules =
            distribution->file_list ? (string_list){0} : distribution_modules(distribution);
        if (strings_contain(&modules, module))
            return distribution_package(trace, distribution);
    }
    return NULL;
}

struct package *site_editable_owner(struct trace *trace, const char *folder, const char *path)
{
    struct site *site = site_of(trace, folder);
    if (!site->has_checkouts) {
        list_each (distribution, &site->distributions) {
            const struct package *known = trace_package(trace, distribution->path);
            const char *checkout = known ? known->checkout : distribution_checkout(distribution);
            if (checkout)
                map_put(&site->checkouts, checkout, distribution);
        }
    }
    site->has_checkouts = true;
    for (const char *above = folder_above(path); above; above = folder_above(above))
        if (map_has(&site->checkouts, above))
            return distribution_package(trace, map_get(&site->checkouts, above));
    return NULL;
}

void site_add_packages(struct trace *trace, const char *folder, const char *patterns)
{
    const struct site *site = site_of(trace, folder);
    list_each (distribution, &site->distributions)
        if (text_matches_any(distribution->name, patterns) &&
            !distribution_is_repackaged(trace, distribution))
            distribution_package(trace, distribution);
}

static void add_unlisted_modules(const struct distribution *distribution, struct package *package)
{
    string_list modules = distribution_modules(distribution);
    list_each (module, &modules)
        strings_push_unique(&package->modules, text_trim(module));
}

void site_add_all(struct trace *trace, const char *folder, const struct map *taken)
{
    const struct site *site = listed_site_of(trace, folder);
    list_each (distribution, &site->distributions) {
        if (map_has(taken, distribution->path) && distribution_is_repackaged(trace, distribution))
            continue;
        struct package *package = distribution_package(trace, distribution);
        if (package->site)
            continue;
        package->site = folder;
        bool is_listed = distribution->file_list && !is_egg(distribution);
        if (is_listed)
            contents_describe(trace, package, distribution->file_list);
        if (!is_listed || package->editable)
            add_unlisted_modules(distribution, package);
        distribution_describe_build(distribution, package);
    }
}

const char *site_problem(struct trace *trace, const char *folder)
{
    const struct site *site = listed_site_of(trace, folder);
    list_each (distribution, &site->distributions)
        if (distribution->problem && !distribution_is_repackaged(trace, distribution))
            return distribution->problem;
    return NULL;
}
