#include "output/json_values.h"

json_t *json_text(const char *text)
{
    return text ? json_string_nocheck(text) : json_null();
}

json_t *json_texts(const string_list *texts)
{
    json_t *array = json_array();
    list_each (text, texts)
        json_array_append_new(array, json_text(text));
    return array;
}

json_t *json_optional(struct optional number)
{
    return number.known ? json_integer(number.value) : json_null();
}

json_t *json_object_of(const struct json_member *members)
{
    json_t *object = json_object();
    for (; members->name; members++)
        json_object_set_new(object, members->name, members->value);
    return object;
}
