/* Parses single values out of JSON text that is too large to parse whole. */
#pragma once

#include <jansson.h>

/* Where the value of the first member called `key` starts, at any depth; or NULL. */
const char *json_text_find(const char *start, const char *end, const char *key);

/* The value that starts at `start`, which may be NULL. The caller releases it. */
json_t *json_text_parse(const char *start, const char *end);

/* The string that the character at `at` is part of, decoded; or NULL. */
const char *json_text_string_around(const char *start, const char *at, const char *end);

/* A copy of an object's string member, or NULL. */
const char *json_text_member(const json_t *object, const char *key);

/* A whole small file. The caller releases it. */
json_t *json_text_read(const char *path);
