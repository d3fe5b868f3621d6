#include "formats/json_text.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "os/disk.h"

const char *json_text_find(const char *start, const char *end, const char *key)
{
    const char *quoted = text_format("\"%s\"", key);
    size_t length = strlen(quoted);
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), quoted, length));) {
        for (at += length; at < end && isspace((unsigned char)*at);)
            at++;
        if (at < end && *at == ':')
            return at + 1;
    }
    return NULL;
}

json_t *json_text_parse(const char *start, const char *end)
{
    size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK;
    return start ? json_loadb(start, (size_t)(end - start), flags, NULL) : NULL;
}

const char *json_text_string_around(const char *start, const char *at, const char *end)
{
    do
        at = memrchr(start, '"', (size_t)(at - start));
    while (at && at > start && at[-1] == '\\');
    const char *close = at ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
    if (close && !memchr(at, '\\', (size_t)(close - at)))
        return text_slice(at + 1, (size_t)(close - at - 1));
    json_t *string = json_text_parse(at, end);
    const char *text = text_copy(json_string_value(string));
    json_decref(string);
    return text;
}

const char *json_text_member(const json_t *object, const char *key)
{
    return text_copy(json_string_value(json_object_get(object, key)));
}

json_t *json_text_read(const char *path)
{
    const char *text = disk_read(path, NULL);
    if (text_starts_with(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return text ? json_loads(text, 0, NULL) : NULL;
}
