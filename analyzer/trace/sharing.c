#include "trace/sharing.h"

#include <stdio.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"

/* An ordinary trace has no numbers, and stays easy to read with jq. */
enum {
    TIMES_SPELLED_OUT = 8
};

struct name {
    char text[80];
};

static struct name id_name(const struct field *field)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%s_id", field->name);
    return name;
}

struct usage {
    size_t count;
    json_int_t id;
};

static struct usage *count_use(struct sharing *sharing, const struct field *field,
                               const any_list *list)
{
    struct name key;
    snprintf(key.text, sizeof key.text, "%p %p %zx", (const void *)field, (void *)list->items,
             list->count);
    struct usage *usage = map_get(&sharing->lists, key.text);
    if (!usage) {
        usage = NEW(struct usage);
        map_put(&sharing->lists, text_copy(key.text), usage);
    }
    if (++usage->count == TIMES_SPELLED_OUT)
        usage->id = ++sharing->last_id;
    return usage;
}

json_t *sharing_encode(struct sharing *sharing, const struct schema *schema, const void *record)
{
    max_align_t copy[schema->size / sizeof(max_align_t) + 1];
    memcpy(copy, record, schema->size);
    json_t *ids = json_object();
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        any_list *list = (any_list *)((char *)copy + field->offset);
        if (!field->shared || !list->count)
            continue;
        const struct usage *usage = count_use(sharing, field, list);
        if (usage->id)
            json_object_set_new(ids, id_name(field).text, json_integer(usage->id));
        if (usage->count > TIMES_SPELLED_OUT)
            list->count = 0;
    }
    json_t *json = schema_encode(schema, copy);
    json_object_update(json, ids);
    json_decref(ids);
    return json;
}

void *sharing_decode(struct sharing *sharing, const struct schema *schema, const json_t *json)
{
    char *record = schema_decode(schema, json);
    for (const struct field *field = schema->fields;
         record && field < schema->fields + schema->count; field++) {
        const json_t *id = field->shared ? json_object_get(json, id_name(field).text) : NULL;
        if (!id)
            continue;
        struct name key;
        snprintf(key.text, sizeof key.text, "%p %lld", (const void *)field, json_integer_value(id));
        any_list *list = (any_list *)(record + field->offset);
        const any_list *first = map_get(&sharing->lists, key.text);
        if (list->count)
            map_put(&sharing->lists, text_copy(key.text), list);
        else if (first)
            *list = *first;
    }
    return record;
}
