#include "base/buffer.h"

#include <stdarg.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer->data || buffer->capacity - buffer->size <= size) {
        buffer->capacity = 2 * buffer->size + size + 32;
        char *larger = pool_alloc(buffer->capacity);
        if (buffer->data)
            memcpy(larger, buffer->data, buffer->size);
        buffer->data = larger;
    }
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char character)
{
    buffer_add_bytes(buffer, &character, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_add(buffer, text_vformat(format, arguments));
    va_end(arguments);
}

const char *buffer_text(struct buffer *buffer)
{
    buffer_add(buffer, "");
    return buffer->data;
}
