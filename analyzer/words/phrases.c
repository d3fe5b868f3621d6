#include "words/phrases.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"

const char *phrase_count(size_t count, const char *noun)
{
    if (count != 1 && text_ends_with(noun, "y"))
        return text_format("%zu %sies", count, text_slice(noun, strlen(noun) - 1));
    return text_format("%zu %s%s", count, noun,
                       count == 1                  ? ""
                       : text_ends_with(noun, "s") ? "es"
                                                   : "s");
}

const char *phrase_list(const string_list *items, size_t limit)
{
    if (items->count <= 1)
        return text_or(list_first(items), "");
    bool overflows = items->count > limit;
    string_list leading = {items->items, overflows ? limit : items->count - 1, 0};
    const char *last = overflows ? text_format("%zu more", items->count - limit) : list_last(items);
    return text_format("%s and %s", text_join(&leading, ", "), last);
}

const char *phrase_duration(int64_t nanoseconds)
{
    double milliseconds = (double)nanoseconds / NANOSECONDS_PER_MILLISECOND;
    long long seconds = nanoseconds / NANOSECONDS_PER_SECOND;
    if (seconds < 1)
        return text_format("%.*f ms", nanoseconds > 0 && milliseconds < 10, milliseconds);
    if (seconds < 120)
        return text_format("%.*f s", seconds < 10, milliseconds / 1000);
    if (seconds < 7200)
        return text_format("%lld min %lld s", seconds / 60, seconds % 60);
    return text_format("%lld h %lld min", seconds / 3600, seconds / 60 % 60);
}

const char *phrase_sentence(const char *text)
{
    return text_ends_with(text, ".") || text_ends_with(text, "?") ? text : text_format("%s.", text);
}

/* Back to the start of a character. */
static size_t boundary(const char *text, size_t offset)
{
    while (offset && ((unsigned char)text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

const char *phrase_shorten(const char *text, size_t length)
{
    size_t whole = strlen(text);
    if (whole <= length)
        return text;
    return text_format("%s ... %s", text_slice(text, boundary(text, length / 2)),
                       text + boundary(text, whole - length / 2));
}
