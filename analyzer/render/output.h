/* How a command's answer is to be printed. */
#pragma once

#include <stdbool.h>

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
};

struct output_options {
    enum output_format format;
    bool verbose;
    bool redact;
};
