#include "trace/schema.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/pool.h"
#include "base/text.h"

const char *enum_name(const struct enum_names *names, unsigned value)
{
    return value < names->count ? names->names[value] : NULL;
}

unsigned enum_value(const struct enum_names *names, const char *name)
{
    for (unsigned value = 0; value < names->count; value++)
        if (text_equal(names->names[value], name))
            return value;
    return 0;
}

/* A path need not be UTF-8, and JSON must be: such text is stored as {"bytes": [...]}. */
static json_t *encode_string(const char *text)
{
    if (!text)
        return NULL;
    if (utf8_is_valid(text))
        return json_string_nocheck(text);
    json_t *bytes = json_array();
    for (; *text; text++)
        json_array_append_new(bytes, json_integer((unsigned char)*text));
    return json_pack("{so}", "bytes", bytes);
}

static const char *decode_string(const json_t *json)
{
    if (json_is_string(json))
        return text_copy(json_string_value(json));
    const json_t *bytes = json_object_get(json, "bytes");
    if (!json_is_array(bytes))
        return NULL;
    struct buffer text = {0};
    for (size_t index = 0; index < json_array_size(bytes); index++)
        buffer_add_char(&text, (char)json_integer_value(json_array_get(bytes, index)));
    return buffer_text(&text);
}

static json_t *encode_list(const struct schema *schema, const any_list *list)
{
    json_t *array = list->count ? json_array() : NULL;
    list_each (item, list)
        json_array_append_new(array, schema ? schema_encode(schema, item) : encode_string(item));
    return array;
}

static bool decode_list(const struct schema *schema, const json_t *json, any_list *list)
{
    for (size_t index = 0; index < json_array_size(json); index++) {
        const json_t *element = json_array_get(json, index);
        void *item = schema ? schema_decode(schema, element) : (void *)decode_string(element);
        if (!item)
            return false;
        list_push(list, item);
    }
    return json_is_array(json);
}

static json_t *encode_unless_zero(int64_t number)
{
    return number ? json_integer(number) : NULL;
}

static json_t *drop_if_empty(json_t *object)
{
    if (json_object_size(object))
        return object;
    json_decref(object);
    return NULL;
}

/* NULL for a member that is left out. */
static json_t *encode_field(const struct field *field, const void *member)
{
    const struct optional *optional = member;
    switch (field->kind) {
    case FIELD_STRING:
        return encode_string(*(const char *const *)member);
    case FIELD_BOOL:
        return *(const bool *)member ? json_true() : NULL;
    case FIELD_INT:
        return encode_unless_zero(*(const int *)member);
    case FIELD_INT64:
        return encode_unless_zero(*(const int64_t *)member);
    case FIELD_OPTIONAL:
        return optional->known ? json_integer(optional->value) : NULL;
    case FIELD_ENUM:
        return encode_string(enum_name(field->names, *(const unsigned *)member));
    case FIELD_STRUCT:
        return drop_if_empty(schema_encode(field->schema, member));
    case FIELD_POINTER:
        member = *(void *const *)member;
        return member ? schema_encode(field->schema, member) : NULL;
    case FIELD_STRINGS:
    case FIELD_LIST:
        return encode_list(field->schema, member);
    }
    return NULL;
}

json_t *schema_encode(const struct schema *schema, const void *object)
{
    json_t *json = json_object();
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        json_t *value = encode_field(field, (const char *)object + field->offset);
        if (value)
            json_object_set_new_nocheck(json, field->name, value);
    }
    return json;
}

static bool decode_into(const struct schema *schema, const json_t *json, void *object);

static bool decode_field(const struct field *field, const json_t *json, void *member)
{
    switch (field->kind) {
    case FIELD_STRING:
        return (*(const char **)member = decode_string(json)) != NULL;
    case FIELD_BOOL:
        *(bool *)member = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_INT:
        *(int *)member = (int)json_integer_value(json);
        return json_is_integer(json);
    case FIELD_INT64:
        *(int64_t *)member = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_OPTIONAL:
        *(struct optional *)member = KNOWN(json_integer_value(json));
        return json_is_integer(json);
    case FIELD_ENUM:
        *(unsigned *)member = enum_value(field->names, json_string_value(json));
        return json_is_string(json);
    case FIELD_STRUCT:
        return decode_into(field->schema, json, member);
    case FIELD_POINTER:
        return (*(void **)member = schema_decode(field->schema, json)) != NULL;
    case FIELD_STRINGS:
    case FIELD_LIST:
        return decode_list(field->schema, json, member);
    }
    return false;
}

static bool decode_into(const struct schema *schema, const json_t *json, void *object)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        const json_t *value = json_object_get(json, field->name);
        if (value ? !decode_field(field, value, (char *)object + field->offset) : field->required)
            return false;
    }
    return json_is_object(json);
}

void *schema_decode(const struct schema *schema, const json_t *json)
{
    void *object = pool_alloc(schema->size);
    return decode_into(schema, json, object) ? object : NULL;
}
