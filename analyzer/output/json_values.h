/* JSON values from the model's types. Unknown becomes null. */
#pragma once

#include <jansson.h>

#include "trace/schema.h"

enum {
    JSON_SCHEMA = 1
};

/* Any bytes: output_json spells out those that are not UTF-8. */
json_t *json_text(const char *text);
json_t *json_texts(const string_list *texts);
json_t *json_optional(struct optional number);

struct json_member {
    const char *name;
    json_t *value; /* the object takes the reference */
};

/* JSON_OBJECT({"name", value}, ...) */
#define JSON_OBJECT(...) json_object_of((const struct json_member[]){__VA_ARGS__, {NULL, NULL}})
json_t *json_object_of(const struct json_member *members);
