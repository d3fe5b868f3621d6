#include "formats/toml.h"

#include <string.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"

static const char *read_string(const char **cursor)
{
    const char quote = **cursor, *triple = quote == '"' ? "\"\"\"" : "'''";
    size_t marks = text_starts_with(*cursor, triple) ? 3 : 1;
    const char *start = *cursor + marks, *end = start;
    while (*end && strncmp(end, triple, marks) != 0)
        end += quote == '"' && *end == '\\' && end[1] ? 2 : 1;
    *cursor = *end ? end + marks : end;
    return text_slice(start, (size_t)(end - start));
}

static const char *read_key(const char **cursor)
{
    struct buffer key = {0};
    while (**cursor && !strchr("=]#\n", **cursor)) {
        if (strchr("\"'", **cursor))
            buffer_add(&key, read_string(cursor));
        else if (!strchr("[ \t\r", *(*cursor)++))
            buffer_add_char(&key, (*cursor)[-1]);
    }
    return buffer_text(&key);
}

/* Reads to the end of the line on which every bracket is closed. */
static string_list read_value(const char **cursor)
{
    string_list strings = {0};
    int arrays = 0, tables = 0;
    while (**cursor && (**cursor != '\n' || arrays > 0 || tables > 0)) {
        char next = **cursor;
        if (next == '"' || next == '\'') {
            const char *string = read_string(cursor);
            if (!tables)
                list_push(&strings, string);
            continue;
        }
        *cursor += next == '#' ? strcspn(*cursor, "\n") : 1;
        arrays += (next == '[') - (next == ']');
        tables += (next == '{') - (next == '}');
    }
    return strings;
}

toml_entry_list toml_outline(const char *text)
{
    toml_entry_list entries = {0};
    const char *table = "", *cursor = text_or(text, "");
    cursor += text_starts_with(cursor, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    while (*(cursor += strspn(cursor, " \t\r\n"))) {
        bool is_header = *cursor == '[';
        const char *key = read_key(&cursor);
        string_list strings = read_value(&cursor);
        if (!*key)
            continue;
        struct toml_entry *entry = NEW(struct toml_entry);
        *entry = (struct toml_entry){is_header ? key : text_format("%s%s", table, key), strings};
        list_push(&entries, entry);
        table = is_header ? text_format("%s.", key) : table;
    }
    return entries;
}
