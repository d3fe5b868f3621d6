#include "base/version.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

long version_part(const char *version, int index)
{
    while (version && isdigit((unsigned char)*version)) {
        char *end;
        long part = strtol(version, &end, 10);
        if (index-- == 0)
            return part;
        version = *end == '.' ? end + 1 : NULL;
    }
    return -1;
}

int version_compare(const char *left, const char *right)
{
    for (int index = 0;; index++) {
        long left_part = version_part(left, index), right_part = version_part(right, index);
        if (left_part < 0 && right_part < 0)
            return 0;
        if (left_part != right_part && (left_part > 0 || right_part > 0))
            return left_part < right_part ? -1 : 1;
    }
}

bool version_has_prefix(const char *version, const char *prefix)
{
    int index = 0;
    for (; version_part(prefix, index) >= 0; index++)
        if (version_part(version, index) != version_part(prefix, index))
            return false;
    return index > 0;
}

const char *version_truncate(const char *version, int count)
{
    string_list parts = {0};
    for (int index = 0; index < count && version_part(version, index) >= 0; index++)
        list_push(&parts, text_format("%ld", version_part(version, index)));
    return parts.count ? text_join(&parts, ".") : NULL;
}
