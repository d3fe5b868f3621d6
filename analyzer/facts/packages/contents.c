/* An environment lists 100,000 paths, so they are gone through in place, without copies. */
#include "facts/packages/contents.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "graph/graph.h"

#define SITE_MARK "site-packages/"
#define VERSIONED_BINARIES "*torch[0-9].*.so *torch[-_][0-9].*.so *cuda[0-9][0-9][0-9]*.so"

struct cursor {
    const char *at, *end;
    bool is_json;
    const char *path, *path_end, *row_end;
};

static struct cursor cursor_at(const struct package *package, const struct listing_text *text)
{
    bool has_mark = text->end - text->start >= 3 && memcmp(text->start, BYTE_ORDER_MARK, 3) == 0;
    return (struct cursor){.at = text->start + (has_mark ? 3 : 0),
                           .end = text->end,
                           .is_json = package_is_conda_record(package)};
}

static const char *find_or_end(const char *start, const char *end, char character)
{
    const char *found = memchr(start, character, (size_t)(end - start));
    return found ? found : end;
}

static bool next_path(struct cursor *cursor)
{
    const char *at = cursor->at, *end = cursor->end;
    if (cursor->is_json)
        at = memmem(at, (size_t)(end - at), SITE_MARK, strlen(SITE_MARK));
    if (!at || at == end)
        return false;
    bool is_quoted = cursor->is_json || *at == '"';
    cursor->path = at + (cursor->is_json ? strlen(SITE_MARK) : is_quoted);
    cursor->row_end = find_or_end(cursor->path, end, cursor->is_json ? '"' : '\n');
    cursor->path_end = find_or_end(cursor->path, cursor->row_end, is_quoted ? '"' : ',');
    cursor->at = cursor->row_end + (cursor->row_end < end);
    return true;
}

static const char *cursor_path(const struct cursor *cursor)
{
    return text_slice(cursor->path, (size_t)(cursor->path_end - cursor->path));
}

static bool cursor_mentions(const struct cursor *cursor, const char *part)
{
    return memmem(cursor->path, (size_t)(cursor->path_end - cursor->path), part, strlen(part));
}

bool content_is_binary(const char *path)
{
    return text_ends_with(path, ".so") || text_matches(path_name(path), "*.so.[0-9]*");
}

/* What an entry of site-packages, with a slash after a folder, is imported as; or NULL. */
static const char *module_of(const char *entry)
{
    if (text_ends_with(entry, ".libs/"))
        return text_before(entry, "/");
    const char *name = text_slice(entry, strcspn(entry, "./"));
    const char *rest = entry + strlen(name);
    bool is_module = *rest == '/' || text_equal(rest, ".py") || text_ends_with(rest, ".so");
    return is_module && *name && !text_equal(name, "__pycache__") &&
                   !text_starts_with(name, "__editable__")
               ? name
               : NULL;
}

static void note_binary(struct package *package, const char *path)
{
    package->has_binaries |= content_is_binary(path);
    strings_push_unique(&package->module_tags,
                        text_before(text_after(path_name(path), ".cpython-"), ".so"));
    if (text_matches_any(path_name(path), VERSIONED_BINARIES))
        list_push(&package->versioned_binaries, path);
}

/* Returns the entries of site-packages that it lists. */
static string_list describe(struct trace *trace, struct package *package,
                            const struct listing_text *text)
{
    map_put(&inventory_of(trace)->file_lists, package->record, text);
    string_list entries = {0};
    struct map seen = {0};
    const char *entry = "";
    for (struct cursor cursor = cursor_at(package, text); next_path(&cursor);) {
        if (cursor_mentions(&cursor, ".so"))
            note_binary(package, cursor_path(&cursor));
        const char *slash = find_or_end(cursor.path, cursor.path_end, '/');
        size_t length = (size_t)(slash - cursor.path) + (slash < cursor.path_end);
        if (strlen(entry) == length && memcmp(entry, cursor.path, length) == 0)
            continue;
        entry = text_slice(cursor.path, length);
        if (map_add(&seen, entry))
            list_push(&entries, entry);
    }
    struct map modules = {0};
    list_each (each, &entries) {
        const char *module = module_of(each);
        if (module && map_add(&modules, module))
            list_push(&package->modules, module);
    }
    return entries;
}

void contents_describe(struct trace *trace, struct package *package,
                       const struct listing_text *record)
{
    describe(trace, package, record);
}

/* A folder of an older Python may be left beside the one in use. */
static const char *site_listed_in(const struct listing_text *files, const string_list *sites)
{
    list_each (site, sites) {
        const char *ending = text_format("%s/" SITE_MARK, path_name(path_parent(site)));
        if (memmem(files->start, (size_t)(files->end - files->start), ending, strlen(ending)))
            return site;
    }
    return list_last(sites);
}

/* `entry` is NAME-VERSION.dist-info, or NAME-VERSION-pyX.Y.egg-info. */
static void add_alias(struct package *package, const char *entry)
{
    string_list parts = text_split(text_slice(entry, (size_t)(strrchr(entry, '.') - entry)), "-");
    struct package_alias *alias = NEW(struct package_alias);
    *alias = (struct package_alias){parts.items[0], parts.count > 1 ? parts.items[1] : NULL};
    list_push(&package->aliases, alias);
}

void contents_describe_conda(struct trace *trace, struct package *package,
                             const struct listing_text *files, const string_list *sites,
                             struct map *taken)
{
    string_list entries = describe(trace, package, files);
    package->site = entries.count ? site_listed_in(files, sites) : NULL;
    list_each (entry, &entries) {
        const char *name = text_or(text_before(entry, "/"), entry);
        if (!package->site || !text_matches_any(name, "*.dist-info *.egg-info"))
            continue;
        add_alias(package, name);
        map_put(taken, path_join(package->site, name), package);
    }
    if (!package->modules.count && !package->aliases.count)
        package->site = NULL;
}

static bool is_in_module(const struct cursor *cursor, const char *module)
{
    size_t length = strlen(module);
    return (size_t)(cursor->path_end - cursor->path) > length &&
           memcmp(cursor->path, module, length) == 0 && strchr("/.", cursor->path[length]);
}

content_list contents_of(struct trace *trace, const struct package *package, const char *module)
{
    content_list contents = {0};
    const struct listing_text *text = map_get(&inventory_of(trace)->file_lists, package->record);
    if (!text)
        return contents;
    for (struct cursor cursor = cursor_at(package, text); next_path(&cursor);) {
        if ((module && !is_in_module(&cursor, module)) || cursor_mentions(&cursor, ".pyc"))
            continue;
        struct content *content = NEW(struct content);
        content->path = cursor_path(&cursor);
        const char *rest = text_slice(cursor.path_end, (size_t)(cursor.row_end - cursor.path_end));
        content->digest = text_contains(rest, "=") ? text_trim(text_after(rest, "=")) : NULL;
        list_push(&contents, content);
    }
    return contents;
}
