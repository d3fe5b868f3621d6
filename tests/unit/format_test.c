/* Every name that a release has written into traces is still read, as the same kind of value. */
#include <stdio.h>

#include "base/text.h"
#include "os/disk.h"
#include "tests/unit/unit.h"
#include "trace/trace.h"

#define RELEASED_NAMES "tests/fixtures/format-1/names.txt"

static const char *const stored_as[] = {
    [FIELD_STRING] = "string", [FIELD_BOOL] = "boolean",     [FIELD_INT] = "integer",
    [FIELD_INT64] = "integer", [FIELD_OPTIONAL] = "integer", [FIELD_STRINGS] = "strings",
    [FIELD_ENUM] = "enum",     [FIELD_STRUCT] = "object",    [FIELD_POINTER] = "object",
    [FIELD_LIST] = "objects",
};

static void list_names(string_list *names, const struct schema *schema, const char *prefix)
{
    for (size_t index = 0; index < schema->count; index++) {
        const struct field *field = &schema->fields[index];
        const char *name = text_format("%s.%s", prefix, field->name);
        list_push(names, text_format("%s %s", name, stored_as[field->kind]));
        for (unsigned value = 0; field->names && value < field->names->count; value++)
            if (enum_name(field->names, value))
                list_push(names, text_format("%s = %s", name, enum_name(field->names, value)));
        if (field->schema && field->schema != schema)
            list_names(names, field->schema, name);
    }
}

/* Prints the difference, so that new names can be pasted into the list. */
static size_t count_absent(const string_list *wanted, const string_list *present, const char *label)
{
    size_t absent = 0;
    list_each (name, wanted)
        if (!strings_contain(present, name) && ++absent)
            printf("%s: %s\n", label, name);
    return absent;
}

TEST(released_names_stay_and_new_ones_are_listed)
{
    string_list current = {0}, released = text_lines(disk_read(RELEASED_NAMES, NULL));
    list_names(&current, &trace_schema, "");
    size_t lost = count_absent(&released, &current, "no longer read");
    size_t added = count_absent(&current, &released, "to add to " RELEASED_NAMES);
    assert_int_equal(lost, 0);
    assert_int_equal(added, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_names_stay_and_new_ones_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
