#include "trace/texts.h"

#include <string.h>

#include "base/text.h"

enum {
    /* Thousands of records may share a list as long as this. */
    SHORTEST_LIST_SKIPPED = 8
};

struct walk {
    text_editor *edit;
    void *context;
    const char *section;
    struct map lists_seen;
};

static void walk_text(struct walk *walk, const char **text)
{
    if (*text && (**text != '/' || strpbrk(*text, " \n?=@")))
        *text = walk->edit(walk->context, walk->section, *text);
}

static void walk_field(struct walk *walk, const struct field *field, void *object);

static void walk_object(struct walk *walk, const struct schema *schema, void *object)
{
    for (size_t index = 0; object && index < schema->count; index++)
        walk_field(walk, &schema->fields[index], object);
}

static void walk_list(struct walk *walk, const struct schema *schema, any_list *list)
{
    if (list->count >= SHORTEST_LIST_SKIPPED &&
        !map_add(&walk->lists_seen, text_format("%p %zu", (void *)list->items, list->count)))
        return;
    for (size_t index = 0; index < list->count; index++) {
        if (schema)
            walk_object(walk, schema, list->items[index]);
        else
            walk_text(walk, &((string_list *)list)->items[index]);
    }
}

static void walk_field(struct walk *walk, const struct field *field, void *object)
{
    void *member = (char *)object + field->offset;
    switch (field->kind) {
    case FIELD_STRING:
        return walk_text(walk, member);
    case FIELD_STRUCT:
        return walk_object(walk, field->schema, member);
    case FIELD_POINTER:
        return walk_object(walk, field->schema, *(void **)member);
    case FIELD_STRINGS:
    case FIELD_LIST:
        return walk_list(walk, field->schema, member);
    case FIELD_BOOL:
    case FIELD_INT:
    case FIELD_INT64:
    case FIELD_OPTIONAL:
    case FIELD_ENUM:
        return;
    }
}

void trace_edit_texts(struct trace *trace, text_editor *edit, void *context)
{
    struct walk walk = {.edit = edit, .context = context};
    for (size_t index = 0; index < trace_schema.count; index++) {
        walk.section = trace_schema.fields[index].name;
        walk_field(&walk, &trace_schema.fields[index], trace);
    }
}
