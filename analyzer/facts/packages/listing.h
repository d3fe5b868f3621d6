/* Finds file names in the lists that package managers keep, without parsing them: one environment
 * lists 100,000 paths, and a run loads 100. A mention is only a candidate, which the caller checks
 * by parsing the entry around it. */
#pragma once

#include <stddef.h>

#include "base/list.h"
#include "base/map.h"

struct listing_text {
    void *source; /* the caller's own */
    const char *start, *end;
};

struct mention {
    const struct listing_text *text;
    const char *at; /* a character of the path */
};
typedef LIST(struct mention) mention_list;

/* A zeroed listing is empty. */
struct listing {
    LIST(struct listing_text) texts;
    struct map names; /* of libraries and dist-info folders; other paths are searched for */
};

/* Maps a file for as long as the analyzer runs. NULL, with errno, when it cannot be read. */
struct listing_text *listing_text_map(const char *path, void *source);
void listing_add(struct listing *listing, struct listing_text *text);

/* Where a path that ends in `tail` may be listed, whatever its format escapes or quotes. */
mention_list listing_find(const struct listing *listing, const char *tail);

/* The line of a mention, without its ending or a byte order mark. */
const char *mention_line(const struct mention *mention);
