/* Strings. Results come from the current pool. NULL stands for "unknown": the tests below are
 * false for it, and it equals only itself. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/list.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *text_format(const char *format, ...);
__attribute__((format(printf, 1, 0), returns_nonnull)) char *text_vformat(const char *format,
                                                                          va_list arguments);
/* NULL for NULL. */
char *text_copy(const char *text);
/* At most `length` bytes, and none past a NUL. */
__attribute__((returns_nonnull)) char *text_slice(const char *text, size_t length);

bool text_equal(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
/* Shell wildcards, where `*` also crosses slashes. */
bool text_matches(const char *text, const char *pattern);
/* `patterns` has a space between each two. */
bool text_matches_any(const char *text, const char *patterns);
bool text_is_empty(const char *text);

/* What follows, or comes before, the first `marker`; NULL when there is none. */
const char *text_after(const char *text, const char *marker);
const char *text_before(const char *text, const char *marker);

const char *text_trim(const char *text);
const char *text_replace(const char *text, const char *old, const char *replacement);
/* `text`, or `fallback` when that is NULL. */
const char *text_or(const char *text, const char *fallback);

/* Splits at any of `separators` and keeps empty parts. NULL has no parts. */
string_list text_split(const char *text, const char *separators);
/* The same, less the empty parts. */
string_list text_words(const char *text, const char *separators);
/* The lines that are not empty, whatever ends them, without a leading byte order mark. */
string_list text_lines(const char *text);
const char *text_join(const string_list *parts, const char *separator);

/* True when all of `text` is a decimal integer that fits. */
bool text_to_integer(const char *text, int64_t *value);

/* The candidate that `typed` is most likely a slip for, or NULL when none is near. */
const char *text_nearest(const char *typed, const string_list *candidates);
