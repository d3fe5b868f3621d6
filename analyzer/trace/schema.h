/* Tables that say how each struct of the model is stored. A member's name is its name in the
 * file, and a zero or empty member is left out. So members may be added, but a released one is
 * never renamed, and neither is the name of an enum's value. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

/* A number that may be unknown, which is what a zeroed one is. */
struct optional {
    bool known;
    int64_t value;
};

#define KNOWN(number) ((struct optional){true, (number)})

static inline bool optional_is(struct optional number, int64_t value)
{
    return number.known && number.value == value;
}

enum field_kind {
    FIELD_STRING,
    FIELD_BOOL,
    FIELD_INT,
    FIELD_INT64,
    FIELD_OPTIONAL,
    FIELD_STRINGS,
    FIELD_ENUM,
    FIELD_STRUCT,
    FIELD_POINTER,
    FIELD_LIST,
};

/* Names by value. Value 0 is also what a name from a later release reads as. */
struct enum_names {
    const char *const *names;
    size_t count;
};

struct field {
    const char *name;
    size_t offset;
    enum field_kind kind;
    const struct schema *schema;
    const struct enum_names *names;
    bool required;
    bool shared;
};

struct schema {
    size_t size;
    const struct field *fields;
    size_t count;
};

// clang-format off
#define KIND_OF(value) _Generic((value),                                                           \
    const char *: FIELD_STRING, bool: FIELD_BOOL, int: FIELD_INT,                                  \
    int64_t: FIELD_INT64, uint64_t: FIELD_INT64,                                                   \
    struct optional: FIELD_OPTIONAL, string_list: FIELD_STRINGS)

#define FIELD_OF(type, member, kind, schema, names)                                                \
    {#member, offsetof(struct type, member), kind, schema, names, false, false}

/* A string that is never NULL. A stored record without it is skipped as damaged, so the code that
 * uses the model need not check. */
#define REQUIRED_FIELD(type, member)                                                               \
    {#member, offsetof(struct type, member), FIELD_STRING, NULL, NULL, true, false}

/* A LIST, directly in a line's record, that many records may share: see sharing.h. */
#define SHARED_LIST_FIELD(type, member, schema)                                                    \
    {#member, offsetof(struct type, member), FIELD_LIST, &(schema), NULL, false, true}
// clang-format on

/* A string, bool, int, int64_t, uint64_t, struct optional or string_list. */
#define FIELD(type, member) FIELD_OF(type, member, KIND_OF(((struct type *)0)->member), NULL, NULL)
#define ENUM_FIELD(type, member, names) FIELD_OF(type, member, FIELD_ENUM, NULL, &(names))
/* A struct held in place, a pointer to one (or NULL), and a LIST of them. */
#define STRUCT_FIELD(type, member, schema) FIELD_OF(type, member, FIELD_STRUCT, &(schema), NULL)
#define POINTER_FIELD(type, member, schema) FIELD_OF(type, member, FIELD_POINTER, &(schema), NULL)
#define LIST_FIELD(type, member, schema) FIELD_OF(type, member, FIELD_LIST, &(schema), NULL)

/* Defines `type_schema`. */
#define DEFINE_SCHEMA(type, ...)                                             \
    static const struct field type##_fields[] = {__VA_ARGS__};               \
    const struct schema type##_schema = {sizeof(struct type), type##_fields, \
                                         ARRAY_COUNT(type##_fields)}

/* Defines `type_names`. */
#define DEFINE_ENUM_NAMES(type, ...)                              \
    static const char *const type##_name_table[] = {__VA_ARGS__}; \
    const struct enum_names type##_names = {type##_name_table, ARRAY_COUNT(type##_name_table)}

/* NULL for a value with no name, such as "unknown". */
const char *enum_name(const struct enum_names *names, unsigned value);
/* 0 for a name that is not there. */
unsigned enum_value(const struct enum_names *names, const char *name);

json_t *schema_encode(const struct schema *schema, const void *object);
/* NULL when `json` does not fit the schema. Members that it does not know are ignored. */
void *schema_decode(const struct schema *schema, const json_t *json);
