#include "facts/packages/site.h"

#include <errno.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/distribution.h"
#include "facts/packages/listing.h"

enum {
    SHA256_HEX_LENGTH = 64,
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
    distribution->has_file_list = text && !distribution->problem;
    if (distribution->has_file_list)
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

/* One line of RFC 4180. */
static string_list csv_fields(const char *line)
{
    string_list fields = {0};
    struct buffer field = {0};
    for (bool quoted = false;; line++) {
        if (*line == '"' && quoted && line[1] == '"') {
            buffer_add_char(&field, *line++);
        } else if (*line == '"') {
            quoted = !quoted;
        } else if (*line && (quoted || *line != ',')) {
            buffer_add_char(&field, *line);
        } else {
            list_push(&fields, text_trim(buffer_text(&field)));
            field = (struct buffer){0};
            if (!*line)
                return fields;
        }
    }
}

/* The specification asks for URL-safe base64, and some build tools write hexadecimal. */
static const char *digest_as_hex(const char *encoded)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    if (!encoded || strlen(encoded) == SHA256_HEX_LENGTH)
        return encoded;
    struct buffer hex = {0};
    unsigned bits = 0, count = 0;
    for (const char *digit; *encoded && (digit = strchr(digits, *encoded)); encoded++) {
        bits = bits << 6 | (unsigned)(digit - digits);
        for (count += 6; count >= 4 && hex.size < SHA256_HEX_LENGTH; count -= 4)
            buffer_add_char(&hex, "0123456789abcdef"[bits >> (count - 4) & 0xf]);
    }
    return hex.size == SHA256_HEX_LENGTH ? buffer_text(&hex) : NULL;
}

struct entry {
    const char *path;
    const char *digest;
    struct optional size;
};

static struct entry mention_entry(const struct mention *mention)
{
    const struct distribution *distribution = mention->text->source;
    const char *line = mention_line(mention);
    if (is_egg(distribution))
        return (struct entry){.path = path_normalize(path_join(distribution->path, line))};
    string_list fields = csv_fields(line);
    struct entry entry = {.path = path_normalize(path_join(distribution->site, fields.items[0]))};
    if (fields.count >= 3) {
        entry.digest = text_after(fields.items[1], "sha256=");
        entry.size.known = text_to_integer(fields.items[2], &entry.size.value);
    }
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
        struct entry entry = mention_entry(mention);
        if (distribution == previous || !text_equal(entry.path, path) ||
            distribution_is_repackaged(trace, distribution) != repackaged)
            continue;
        previous = distribution;
        struct receipt *receipt = receipts_add(receipts, distribution_package(trace, distribution));
        if (!repackaged) {
            receipt->size = entry.size;
            receipt->digest = digest_as_hex(entry.digest);
            receipt->digest_tool = "sha256sum";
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

struct package *site_module_owner(struct trace *trace, const char *folder, const char *path)
{
    const char *relative = path_relative(path, folder);
    const char *module = relative ? text_slice(relative, strcspn(relative, "/.")) : NULL;
    const struct site *site = listed_site_of(trace, folder);
    list_each (distribution, &site->distributions)
        if (!distribution->has_file_list && distribution_has_module(distribution, module))
            return distribution_package(trace, distribution);
    return NULL;
}

struct package *site_editable_owner(struct trace *trace, const char *folder, const char *path)
{
    struct site *site = site_of(trace, folder);
    if (!site->has_checkouts) {
        list_each (distribution, &site->distributions) {
            const char *checkout = distribution_checkout(distribution);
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

const char *site_problem(struct trace *trace, const char *folder)
{
    const struct site *site = listed_site_of(trace, folder);
    list_each (distribution, &site->distributions)
        if (distribution->problem && !distribution_is_repackaged(trace, distribution))
            return distribution->problem;
    return NULL;
}
