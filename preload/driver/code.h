/* Describes the code that a program hands to the driver, from its headers. The pointers come from
 * the program and may be wild, so the kernel does all the reading. */
#pragma once

#include "preload/runtime/system.h"

struct code {
    const void *data;
    size_t size; /* 0 when the call gives none */
    const char *path;
};

struct code_description {
    struct record_module record; /* all but the id */
    uint64_t fingerprint;
    char path[PATH_MAX]; /* of a file: real, if it could be opened */
};

/* `description` starts zeroed. Code that cannot be read stays CODE_UNKNOWN. */
void code_describe(struct code code, struct code_description *description);
