/* conda-forge's gcc has libiberty, but not this header. These are the names that we use. */
#pragma once

#include <stddef.h>

enum {
    DMGL_PARAMS = 1,
    DMGL_ANSI = 2,
};

int cplus_demangle_v3_callback(const char *name, int options,
                               void (*collect)(const char *text, size_t size, void *context),
                               void *context);
