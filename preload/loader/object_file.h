/* Which file a mapped object came from, asked at once: files are replaced and links are moved. */
#pragma once

#include "preload/loader/image.h"
#include "preload/record.h"

struct object_file {
    const char *path; /* real, or else absolute; valid until the next call */
    const char *opened;
    struct record_identity identity;
    struct layout layout; /* zero when the file is gone */
};

/* One thread at a time. */
struct object_file object_file_find(const struct link_map *map, bool is_program);
