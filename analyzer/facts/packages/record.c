#include "facts/packages/record.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    SHA256_HEX_LENGTH = 64
};

/* One line of RFC 4180. */
static string_list csv_fields(const char *line)
{
    string_list fields = {0};
    struct buffer field = {0};
    for (bool quoted = false;; line++) {
        if (*line == '"' && quoted && line[1] == '"') {
            buffer_add_char(&field, *line++);
        } else if (*line == '"') {
            quoted = !quoted;
        } else if (*line && (quoted || *line != ',')) {
            buffer_add_char(&field, *line);
        } else {
            list_push(&fields, text_trim(buffer_text(&field)));
            field = (struct buffer){0};
            if (!*line)
                return fields;
        }
    }
}

/* The specification asks for URL-safe base64, and some build tools write hexadecimal. */
static const char *digest_as_hex(const char *encoded)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    if (!encoded || strlen(encoded) == SHA256_HEX_LENGTH)
        return encoded;
    struct buffer hex = {0};
    unsigned bits = 0, count = 0;
    for (const char *digit; *encoded && (digit = strchr(digits, *encoded)); encoded++) {
        bits = bits << 6 | (unsigned)(digit - digits);
        for (count += 6; count >= 4 && hex.size < SHA256_HEX_LENGTH; count -= 4)
            buffer_add_char(&hex, "0123456789abcdef"[bits >> (count - 4) & 0xf]);
    }
    return hex.size == SHA256_HEX_LENGTH ? buffer_text(&hex) : NULL;
}

struct record_row record_row_parse(const char *line)
{
    string_list fields = csv_fields(line);
    struct record_row row = {.path = fields.items[0]};
    if (fields.count >= 3) {
        row.digest = digest_as_hex(text_after(fields.items[1], "sha256="));
        row.size.known = text_to_integer(fields.items[2], &row.size.value);
    }
    return row;
}
