/* A record is megabytes of JSON, nearly all of it paths. Only the values that are needed are
 * parsed, which also gets the most out of a damaged one. */
#include "facts/packages/conda.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/contents.h"
#include "facts/packages/listing.h"
#include "formats/json_text.h"

struct conda_record {
    const char *path;
    const char *name, *version, *build;
    const char *problem;
    struct listing_text *text;  /* NULL until it is opened, and when it cannot be */
    struct listing_text *files; /* that part of it, once the environment is listed */
    struct listing details;     /* paths_data, indexed at first use */
};

struct conda_index {
    const char *prefix;
    LIST(struct conda_record) records;
    struct listing files;
    bool is_listed;
};

/* Records are called NAME-VERSION-BUILD.json, and only the name may hold a hyphen. */
static struct conda_record *record_from_name(const char *folder, const char *file_name)
{
    string_list parts = text_split(text_before(file_name, ".json"), "-");
    if (parts.count < 3 || !text_matches(file_name, "[!.]*.json"))
        return NULL;
    struct conda_record *record = NEW(struct conda_record);
    record->path = path_join(folder, file_name);
    record->build = parts.items[--parts.count];
    record->version = parts.items[--parts.count];
    record->name = text_join(&parts, "-");
    return record;
}

static struct conda_index *index_of(struct trace *trace, const char *prefix)
{
    struct map *indexes = &inventory_of(trace)->conda_indexes;
    struct conda_index *index = map_get(indexes, prefix);
    if (index)
        return index;
    index = NEW(struct conda_index);
    index->prefix = prefix;
    map_put(indexes, prefix, index);
    const char *folder = path_join(prefix, "conda-meta");
    const string_list *names = inventory_list(trace, folder);
    list_each (name, names) {
        struct conda_record *record = record_from_name(folder, name);
        if (record)
            list_push(&index->records, record);
    }
    return index;
}

static bool looks_whole(const struct listing_text *text)
{
    const char *end = text->end;
    while (end > text->start && isspace((unsigned char)end[-1]))
        end--;
    return end > text->start && end[-1] == '}';
}

static bool record_open(struct conda_record *record)
{
    if (!record->text && !record->problem) {
        record->text = listing_text_map(record->path, record);
        if (!record->text)
            record->problem = text_format("%s cannot be read: %s", record->path, strerror(errno));
        else if (!looks_whole(record->text))
            record->problem = text_format("%s is cut short or is not JSON", record->path);
    }
    return record->text != NULL;
}

/* From one key to another, or to the end when that one does not follow. Empty without the key. */
static struct listing_text *record_part(struct conda_record *record, const char *key,
                                        const char *next_key)
{
    const char *end = record->text->end;
    const char *start = text_or(json_text_find(record->text->start, end, key), end);
    struct listing_text *part = NEW(struct listing_text);
    *part = (struct listing_text){record, start, end};
    if (next_key)
        part->end = text_or(json_text_find(start, end, next_key), end);
    return part;
}

static struct conda_index *listed_index_of(struct trace *trace, const char *prefix)
{
    struct conda_index *index = index_of(trace, prefix);
    if (!index->is_listed)
        list_each (record, &index->records)
            if (record_open(record)) {
                record->files = record_part(record, "files", "paths_data");
                listing_add(&index->files, record->files);
            }
    index->is_listed = true;
    return index;
}

static json_t *record_value(const struct conda_record *record, const char *key)
{
    const char *end = record->text->end;
    return json_text_parse(json_text_find(record->text->start, end, key), end);
}

static string_list record_strings(const struct conda_record *record, const char *key)
{
    string_list strings = {0};
    json_t *array = record_value(record, key);
    for (size_t index = 0; index < json_array_size(array); index++)
        strings_push_unique(&strings, text_copy(json_string_value(json_array_get(array, index))));
    json_decref(array);
    return strings;
}

/* conda stores a URL, which may hold a token, and mamba a name. */
static const char *channel_name(const char *channel)
{
    string_list parts = text_words(channel, "/");
    if (text_matches_any(list_last(&parts), "noarch linux-*"))
        parts.count--;
    if (parts.count >= 3 && text_equal(parts.items[parts.count - 2], "label"))
        return text_format("%s/label/%s", parts.items[parts.count - 3], list_last(&parts));
    if (parts.count >= 2 && text_equal(parts.items[parts.count - 2], "pkgs"))
        return "defaults";
    return text_matches_any(list_last(&parts), "*@* <unknown>") ? NULL : list_last(&parts);
}

static struct package *record_package(struct trace *trace, const char *prefix,
                                      struct conda_record *record)
{
    struct package *package = trace_package(trace, record->path);
    if (package)
        return package;
    package = trace_add_package(trace, record->path, record->name);
    package->installer = INSTALLER_CONDA;
    package->version = record->version;
    package->build = record->build;
    package->root = package->environment = prefix;
    if (record_open(record)) {
        json_t *channel = record_value(record, "channel");
        package->channel = channel_name(json_string_value(channel));
        json_decref(channel);
        package->requirements = record_strings(record, "depends");
        package->constraints = record_strings(record, "constrains");
    }
    package->problem = record->problem;
    return package;
}

static const char *mention_string(const struct mention *mention)
{
    return json_text_string_around(mention->text->start, mention->at, mention->text->end);
}

static void read_details(const json_t *entry, struct receipt *receipt)
{
    json_t *size = json_object_get(entry, "size_in_bytes");
    const char *packaged = json_text_member(entry, "sha256");
    const char *installed = json_text_member(entry, "sha256_in_prefix");
    receipt->is_link = text_equal(json_text_member(entry, "path_type"), "softlink");
    if (json_is_integer(size))
        receipt->size = KNOWN(json_integer_value(size));
    receipt->digest = text_or(installed, packaged);
    receipt->is_rewritten = json_text_member(entry, "prefix_placeholder") ||
                            (packaged && !text_equal(packaged, receipt->digest));
}

/* For a noarch package, conda's details begin at "site-packages/". */
static void find_details(struct conda_record *record, const char *relative, struct receipt *receipt)
{
    if (!record->details.texts.count)
        listing_add(&record->details, record_part(record, "paths_data", NULL));
    const char *in_site = strstr(relative, "site-packages/");
    mention_list mentions = listing_find(&record->details, text_or(in_site, relative));
    list_each (mention, &mentions) {
        const char *start = mention->text->start;
        json_t *entry =
            json_text_parse(memrchr(start, '{', (size_t)(mention->at - start)), mention->text->end);
        const char *listed = json_text_member(entry, "_path");
        if (text_equal(listed, relative) || (in_site && text_equal(listed, in_site)))
            read_details(entry, receipt);
        json_decref(entry);
    }
}

void conda_find_receipts(struct trace *trace, const char *prefix, const char *path,
                         receipt_list *receipts)
{
    const char *relative = path_relative(path, prefix);
    if (!relative)
        return;
    mention_list mentions = listing_find(&listed_index_of(trace, prefix)->files, relative);
    const struct conda_record *previous = NULL;
    list_each (mention, &mentions) {
        struct conda_record *record = mention->text->source;
        if (record == previous || !text_equal(mention_string(mention), relative))
            continue;
        previous = record;
        find_details(record, relative,
                     receipts_add(receipts, record_package(trace, prefix, record)));
    }
}

string_list conda_find_named(struct trace *trace, const char *prefix, const char *name)
{
    string_list paths = {0};
    mention_list mentions = listing_find(&listed_index_of(trace, prefix)->files, name);
    list_each (mention, &mentions) {
        const char *relative = mention_string(mention);
        if (text_equal(path_name(relative), name))
            list_push(&paths, path_join(prefix, relative));
    }
    return paths;
}

void conda_add_packages(struct trace *trace, const char *prefix, const char *patterns)
{
    struct conda_index *index = index_of(trace, prefix);
    list_each (record, &index->records)
        if (text_matches_any(record->name, patterns))
            record_package(trace, prefix, record);
}

void conda_add_all(struct trace *trace, const char *prefix, struct map *taken)
{
    struct conda_index *index = listed_index_of(trace, prefix);
    string_list sites = inventory_sites_in(trace, prefix);
    list_each (record, &index->records) {
        struct package *package = record_package(trace, prefix, record);
        if (package->installed_unix)
            continue;
        package->installed_unix = identity_of(record->path).modified_ns / NANOSECONDS_PER_SECOND;
        if (record->files)
            contents_describe_conda(trace, package, record->files, &sites, taken);
    }
}

const char *conda_problem(struct trace *trace, const char *prefix)
{
    struct conda_index *index = listed_index_of(trace, prefix);
    list_each (record, &index->records)
        if (record->problem)
            return record->problem;
    return NULL;
}
