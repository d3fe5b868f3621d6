/* A wheel's RECORD, which lists the files that it installed. */
#pragma once

#include "trace/schema.h"

struct record_row {
    const char *path;   /* as it is listed: from site-packages, as a rule */
    const char *digest; /* SHA-256 in hexadecimal, or NULL */
    struct optional size;
};

struct record_row record_row_parse(const char *line);
