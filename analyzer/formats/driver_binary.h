/* What the bytes of a libcuda say about it. */
#pragma once

#include "base/list.h"

struct driver_binary {
    bool is_driver; /* it defines cuInit */
    bool is_stub;
    const char *version; /* "575.57.08": from its bytes, else from its file name */
    /* These two are from its forward-compatibility note. */
    const char *cuda_version;
    string_list compat_branches;
};

struct driver_binary driver_binary_read(const char *path);

/* Whether that text is among its constants. This may read 70 MB. */
bool driver_binary_mentions(const char *path, const char *text);

/* The driver version that `text` starts with, or NULL. */
const char *driver_version_in(const char *text);
