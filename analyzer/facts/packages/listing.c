#include "facts/packages/listing.h"

#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

/* No format writes these in another way, or ends a path with one. */
static bool is_plain(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '.' || character == '_' ||
           character == '-' || character == '+';
}

struct listing_text *listing_text_map(const char *path, void *source)
{
    struct mapping mapping;
    if (!disk_map(path, &mapping))
        return NULL;
    struct listing_text *text = NEW(struct listing_text);
    const char *start = (const char *)mapping.data;
    *text = (struct listing_text){source, start, start + mapping.size};
    return text;
}

static struct mention *mention_create(const struct listing_text *text, const char *at)
{
    struct mention *mention = NEW(struct mention);
    *mention = (struct mention){text, at};
    return mention;
}

/* Indexes the name around `at`, and returns where it ends. */
static const char *index_name(struct listing *listing, const struct listing_text *text,
                              const char *at)
{
    const char *start = at, *end = at;
    while (start > text->start && is_plain(start[-1]))
        start--;
    while (end < text->end && is_plain(*end))
        end++;
    const char *name = text_slice(start, (size_t)(end - start));
    mention_list *mentions = map_get(&listing->names, name);
    if (!mentions) {
        mentions = NEW(mention_list);
        map_put(&listing->names, name, mentions);
    }
    list_push(mentions, mention_create(text, at));
    return end;
}

static bool starts_indexed_part(const char *at, const char *end)
{
    static const char library[] = ".so", distribution[] = ".dist-info";
    size_t left = (size_t)(end - at);
    return (left >= strlen(library) && memcmp(at, library, strlen(library)) == 0) ||
           (left >= strlen(distribution) && memcmp(at, distribution, strlen(distribution)) == 0);
}

void listing_add(struct listing *listing, struct listing_text *text)
{
    list_push(&listing->texts, text);
    for (const char *at = text->start; (at = memchr(at, '.', (size_t)(text->end - at)));) {
        at = starts_indexed_part(at, text->end) ? index_name(listing, text, at) : at + 1;
    }
}

static const char *plain_ending(const char *path)
{
    const char *start = path + strlen(path);
    while (start > path && (is_plain(start[-1]) || start[-1] == '/'))
        start--;
    return start;
}

static mention_list search(const struct listing *listing, const char *ending)
{
    mention_list mentions = {0};
    size_t length = strlen(ending);
    list_each (text, &listing->texts) {
        const char *at = text->start;
        while (length && (at = memmem(at, (size_t)(text->end - at), ending, length))) {
            at += length;
            if (at == text->end || !is_plain(*at))
                list_push(&mentions, mention_create(text, at - 1));
        }
    }
    return mentions;
}

mention_list listing_find(const struct listing *listing, const char *tail)
{
    const char *ending = plain_ending(tail);
    /* The digits of an escape such as \u00e9 run into the name that follows it. */
    string_list names = text_split(ending == tail ? ending : strchr(ending, '/'), "/");
    while (names.count) {
        const char *name = names.items[--names.count];
        if (text_matches_any(name, "*.so* *.dist-info")) {
            const mention_list *mentions = map_get(&listing->names, name);
            return mentions ? *mentions : (mention_list){0};
        }
    }
    return search(listing, ending);
}

const char *mention_line(const struct mention *mention)
{
    const char *start = mention->at, *end = mention->at;
    while (start > mention->text->start && start[-1] != '\n' && start[-1] != '\r')
        start--;
    while (end < mention->text->end && *end != '\n' && *end != '\r')
        end++;
    const char *line = text_slice(start, (size_t)(end - start));
    return text_starts_with(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}
