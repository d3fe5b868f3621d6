/* The little of <string.h> that the tracer needs, since it has no libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The compiler calls these too, so they keep their usual names. They are not exported. */
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);

size_t string_length(const char *text);
size_t string_length_within(const char *text, size_t limit);
/* The length up to the first `stop`, or to the end. */
size_t string_span_until(const char *text, char stop);
bool string_equals(const char *left, const char *right);
bool string_ends_with(const char *text, const char *suffix);
bool string_contains(const char *text, const char *part);
/* What follows `prefix`, or NULL when `text` does not start with it. */
const char *string_after(const char *text, const char *prefix);
const char *string_base_name(const char *path);
uint32_t string_hash(uint32_t hash, const char *text);
/* A copy that is never freed, or NULL. */
const char *string_keep(const char *text);

/* Builds a string in a fixed buffer. What does not fit is left out. */
struct string_builder {
    char *text;
    size_t capacity;
    size_t length;
};
struct string_builder string_builder_over(char *buffer, size_t capacity);
void string_append(struct string_builder *builder, const char *text);
void string_append_bytes(struct string_builder *builder, const char *bytes, size_t size);
void string_append_number(struct string_builder *builder, uint64_t number);
