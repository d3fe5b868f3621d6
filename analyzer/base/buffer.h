/* Text or bytes that grow at the end. A zeroed buffer is empty. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* The contents with a NUL after them, good until the buffer next changes. */
__attribute__((returns_nonnull)) const char *buffer_text(struct buffer *buffer);
