#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/pool.h"

char *text_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        die_out_of_memory();
    char *text = pool_alloc((size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text)
{
    return text ? text_slice(text, strlen(text)) : NULL;
}

char *text_slice(const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(pool_alloc(length + 1), text, length);
}

bool text_equal(const char *left, const char *right)
{
    return left == right || (left && right && strcmp(left, right) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    if (!text || !suffix)
        return false;
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text && part && strstr(text, part);
}

bool text_matches(const char *text, const char *pattern)
{
    return text && pattern && fnmatch(pattern, text, 0) == 0;
}

bool text_matches_any(const char *text, const char *patterns)
{
    for (size_t length; text && patterns && *patterns; patterns += length + !!patterns[length]) {
        length = strcspn(patterns, " ");
        /* Tables are searched with this, so fnmatch is left the few that begin as `text` does. */
        size_t same = 0;
        while (same < length && patterns[same] == text[same])
            same++;
        bool can_match = same == length ? !text[same] : strchr("*?[", patterns[same]) != NULL;
        if (can_match && text_matches(text, text_slice(patterns, length)))
            return true;
    }
    return false;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

const char *text_after(const char *text, const char *marker)
{
    const char *found = text ? strstr(text, marker) : NULL;
    return found ? found + strlen(marker) : NULL;
}

const char *text_before(const char *text, const char *marker)
{
    const char *found = text ? strstr(text, marker) : NULL;
    return found ? text_slice(text, (size_t)(found - text)) : NULL;
}

const char *text_trim(const char *text)
{
    if (!text)
        return NULL;
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_slice(text, length);
}

const char *text_replace(const char *text, const char *old, const char *replacement)
{
    if (text_is_empty(old) || !text_contains(text, old))
        return text;
    struct buffer result = {0};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        buffer_add_bytes(&result, text, (size_t)(found - text));
        buffer_add(&result, replacement);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

string_list text_split(const char *text, const char *separators)
{
    string_list parts = {0};
    for (char *rest = text_copy(text); rest;)
        list_push(&parts, strsep(&rest, separators));
    return parts;
}

string_list text_words(const char *text, const char *separators)
{
    string_list parts = text_split(text, separators), words = {0};
    list_each (part, &parts)
        if (*part)
            list_push(&words, part);
    return words;
}

string_list text_lines(const char *text)
{
    if (text_starts_with(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return text_words(text, "\r\n");
}

const char *text_join(const string_list *parts, const char *separator)
{
    struct buffer result = {0};
    list_each (part, parts) {
        buffer_add(&result, part_index ? separator : "");
        buffer_add(&result, part);
    }
    return buffer_text(&result);
}

bool text_to_integer(const char *text, int64_t *value)
{
    if (!text || !isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (errno || *end)
        return false;
    *value = parsed;
    return true;
}

enum {
    LONGEST_TYPED_WORD = 63
};

/* Insertions, deletions, changes and swaps of neighbours, each at a cost of one. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strlen(from), columns = strlen(to);
    if (rows > LONGEST_TYPED_WORD || columns > LONGEST_TYPED_WORD)
        return SIZE_MAX;
    size_t cost[LONGEST_TYPED_WORD + 1][LONGEST_TYPED_WORD + 1];
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;
            if (row && column) {
                best = MIN(cost[row - 1][column], cost[row][column - 1]) + 1;
                best = MIN(best, cost[row - 1][column - 1] + (from[row - 1] != to[column - 1]));
            }
            if (row > 1 && column > 1 && from[row - 1] == to[column - 2] &&
                from[row - 2] == to[column - 1])
                best = MIN(best, cost[row - 2][column - 2] + 1);
            cost[row][column] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *typed, const string_list *candidates)
{
    const char *nearest = NULL;
    size_t too_far = strlen(typed) <= 4 ? 2 : 3;
    list_each (candidate, candidates) {
        size_t distance = edit_distance(typed, candidate);
        if (distance < too_far) {
            nearest = candidate;
            too_far = distance;
        }
    }
    return nearest;
}
