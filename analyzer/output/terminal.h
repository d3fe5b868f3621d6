/* Lines of text that suit the stream: wrapped to a terminal's width, and coloured only there. */
#pragma once

#include <stdio.h>

#include "output/document.h"

struct terminal {
    size_t width; /* SIZE_MAX for a file or a pipe, where a sentence stays on one line */
    bool colour;
};

struct terminal terminal_of(FILE *stream);

/* The columns that printable UTF-8 takes. */
size_t terminal_width_of(const char *text);
const char *terminal_pad(const char *text, size_t width);
const char *terminal_paint(const struct terminal *terminal, const char *text, enum tone tone,
                           bool bold);

/* Breaks `text` at spaces to fit beside a margin. A word is never broken, nor is a path. */
string_list terminal_wrap(const struct terminal *terminal, const char *text, size_t margin);
