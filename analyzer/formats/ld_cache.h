/* ld.so.cache, in the old format, the new one, and the two combined. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

#define LD_CACHE_PATH "/etc/ld.so.cache"

struct ld_cache_entry {
    const char *name;
    const char *path;
    uint32_t flags;         /* the kind of libc in the low byte, the architecture in the next */
    const char *hwcaps;     /* its folder under glibc-hwcaps, or NULL */
    uint64_t legacy_hwcaps; /* not 0 for an entry from a folder such as tls or haswell */
};
typedef LIST(struct ld_cache_entry) ld_cache_entry_list;

/* In the loader's order of preference. Names point into `data`. Empty when it is not a cache. */
ld_cache_entry_list ld_cache_parse(const void *data, size_t size);
ld_cache_entry_list ld_cache_read(const char *path);
