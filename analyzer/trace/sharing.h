/* Thousands of processes mostly have the same variables and search the same folders. A list that
 * many records share in memory is numbered in the file, as MEMBER_id, and then left out. */
#pragma once

#include "base/map.h"
#include "trace/schema.h"

/* Starts zeroed, and lasts for one file. */
struct sharing {
    struct map lists;
    json_int_t last_id;
};

/* As schema_encode and schema_decode. */
json_t *sharing_encode(struct sharing *sharing, const struct schema *schema, const void *record);
void *sharing_decode(struct sharing *sharing, const struct schema *schema, const json_t *json);
