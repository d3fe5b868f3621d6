/* Small pieces of English. */
#pragma once

#include <stdint.h>

#include "base/list.h"

/* "1 rank", "3 ranks", "2 libraries", "2 processes". */
const char *phrase_count(size_t count, const char *noun);

/* "a", "a and b", "a, b and c"; past `limit`, "a, b and 4 more". */
const char *phrase_list(const string_list *items, size_t limit);

/* "18 ms", "4.1 s", "3 min 20 s". */
const char *phrase_duration(int64_t nanoseconds);

/* Adds the full stop when there is none. */
const char *phrase_sentence(const char *text);
/* At most about `length` bytes: the middle goes, since a message often ends in what matters. */
const char *phrase_shorten(const char *text, size_t length);
