/* The strings of a record, one after another in one buffer. What does not fit is left out. */
#pragma once

#include "preload/python/api.h"

enum {
    PACK_STRINGS_MAX = 1027,
    PACK_TEXT_MAX = 64 << 10,
};

struct string_pack {
    const char *strings[PACK_STRINGS_MAX];
    size_t count;
    char text[PACK_TEXT_MAX];
    size_t size;
};

/* The hook's one pack, emptied. */
struct string_pack *pack_start(void);
bool pack_has_room(const struct string_pack *pack, size_t size);
void pack_add(struct string_pack *pack, const char *text);
/* An empty string for what is not a str. */
void pack_add_object(struct string_pack *pack, PyObject *text);
