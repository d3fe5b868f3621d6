/* The bytes of a trace as people hand it over: a file, a pipe or `-`, perhaps gzip'd. */
#pragma once

#include "os/disk.h"

struct input {
    const void *data;
    size_t size;
    bool is_plain_file; /* so it can be written back */
    struct mapping file;
};

/* NULL, or a problem that names the file. A pipe gives the same bytes each time that it is named.
 */
const char *input_open(const char *path, struct input *input);
void input_close(struct input *input);

/* For a file that is no trace: a clause that names its archive format and the command that unpacks
 * it. NULL when it is no archive. */
const char *input_unpacking_advice(const char *path, const struct input *input);
