/* JSON values from the model's types. Unknown becomes null. */
#pragma once

#include <jansson.h>

#include "trace/schema.h"

/* Any bytes: output_json spells out those that are not UTF-8. */
json_t *json_text(const char *text);
json_t *json_texts(const string_list *texts);
json_t *json_optional(struct optional number);
