#include "base/escape.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

size_t utf8_decode(const char *text, uint32_t *code_point)
{
    static const uint32_t least_for_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[index] & 0x3F);
    }
    bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
    if (value < least_for_length[length] || value > 0x10FFFF || is_surrogate)
        return 0;
    *code_point = value;
    return length;
}

bool utf8_is_valid(const char *text)
{
    uint32_t code_point;
    for (size_t length; *text; text += length) {
        length = utf8_decode(text, &code_point);
        if (!length)
            return false;
    }
    return true;
}

static bool acts_on_terminal(uint32_t code_point)
{
    bool is_control = code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F);
    bool reorders = (code_point >= 0x2028 && code_point <= 0x202E) ||
                    (code_point >= 0x2066 && code_point <= 0x2069);
    return is_control || reorders;
}

const char *escape_for_terminal(const char *text)
{
    struct buffer result = {0};
    while (*text) {
        uint32_t code_point;
        size_t length = utf8_decode(text, &code_point);
        if (length && !acts_on_terminal(code_point)) {
            buffer_add_bytes(&result, text, length);
            text += length;
        } else {
            buffer_format(&result, "\\x%02x", (unsigned char)*text++);
        }
    }
    return buffer_text(&result);
}

const char *escape_for_shell(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    /* zsh expands a leading equals sign. */
    if (*word && *word != '=' && word[strspn(word, plain)] == '\0')
        return word;
    if (text_equal(escape_for_terminal(word), word))
        return text_format("'%s'", text_replace(word, "'", "'\\''"));
    const char *quoted = text_replace(text_replace(word, "\\", "\\\\"), "'", "\\'");
    return text_format("$'%s'", escape_for_terminal(quoted));
}

const char *escape_words_for_shell(string_list words)
{
    string_list quoted = {0};
    list_each (word, &words)
        list_push(&quoted, escape_for_shell(word));
    return text_join(&quoted, " ");
}
