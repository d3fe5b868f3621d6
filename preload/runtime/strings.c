#include "preload/runtime/strings.h"

#include "preload/runtime/system.h"

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t index = 0; index < size; index++)
        ((char *)to)[index] = ((const char *)from)[index];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t index = 0; index < size; index++)
        ((unsigned char *)to)[index] = (unsigned char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *first = left;
    const unsigned char *second = right;
    for (size_t index = 0; index < size; index++)
        if (first[index] != second[index])
            return first[index] - second[index];
    return 0;
}

size_t string_length(const char *text)
{
    return string_span_until(text, '\0');
}

size_t string_length_within(const char *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t string_span_until(const char *text, char stop)
{
    size_t length = 0;
    while (text[length] && text[length] != stop)
        length++;
    return length;
}

const char *string_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

bool string_equals(const char *left, const char *right)
{
    const char *rest = string_after(left, right);
    return rest && !*rest;
}

bool string_ends_with(const char *text, const char *suffix)
{
    size_t length = string_length(text);
    size_t suffix_length = string_length(suffix);
    return length >= suffix_length && string_equals(text + length - suffix_length, suffix);
}

bool string_contains(const char *text, const char *part)
{
    for (; *text; text++)
        if (string_after(text, part))
            return true;
    return false;
}

const char *string_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

uint32_t string_hash(uint32_t hash, const char *text)
{
    return record_hash(hash, text, string_length(text) + 1);
}

const char *string_keep(const char *text)
{
    size_t length = string_length(text);
    char *copy = system_allocate_lasting(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

struct string_builder string_builder_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct string_builder){.text = buffer, .capacity = capacity};
}

void string_append_bytes(struct string_builder *builder, const char *bytes, size_t size)
{
    size_t room = builder->capacity - builder->length - 1;
    if (size > room)
        size = room;
    memcpy(builder->text + builder->length, bytes, size);
    builder->length += size;
    builder->text[builder->length] = '\0';
}

void string_append(struct string_builder *builder, const char *text)
{
    string_append_bytes(builder, text, string_length(text));
}

void string_append_number(struct string_builder *builder, uint64_t number)
{
    if (number >= 10)
        string_append_number(builder, number / 10);
    string_append_bytes(builder, &"0123456789"[number % 10], 1);
}
