/* What one build of ld.so has compiled in. It is read from the loader's own bytes, so Debian's
 * layout, Red Hat's and a private glibc need no table. */
#pragma once

#include "facts/search/binaries.h"

struct loader {
    bool is_glibc; /* the model knows no other */
    string_list default_directories;
    const char *lib;        /* $LIB */
    const char *platform;   /* $PLATFORM */
    string_list subfolders; /* tried in each directory before the directory itself */
    struct map cache;       /* from a name to the path that ld.so.cache gives */
    struct map subfolders_by_directory;
};

struct loader *loader_read(const struct binary *interpreter);

/* Those of its subfolders that `directory` has. */
const string_list *loader_subfolders_in(struct loader *loader, struct binaries *binaries,
                                        const char *directory);
