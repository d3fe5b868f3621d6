/* Ranges of versions. */
#include "fix/step.h"

/* A range that is not empty holds one of its bounds, what follows it closely, or the very first. */
bool ranges_meet(const char *left, const char *right)
{
    string_list clauses = text_words(text_format("0,%s,%s", left, right), ",");
    list_each (clause, &clauses) {
        const char *bound = clause + strspn(clause, "<>=!~");
        bound = pep440_public(text_or(text_before(bound, ".*"), bound));
        const char *const versions[] = {
            bound, text_format("%s.0.0.0.1", text_or(version_truncate(bound, 4), "0"))};
        array_each (version, versions)
            if (pep440_allows(left, *version) != FIT_NO && pep440_allows(right, *version) != FIT_NO)
                return true;
    }
    return false;
}

bool range_is_above(const char *range, const char *version)
{
    return !ranges_meet(range, text_format("<=%s", pep440_public(version)));
}

/* From the major before; or for 0.12 back to 0.9, and for 0.0.32 to 0.0.24. */
const char *range_near(const char *version)
{
    long major = version_part(version, 0), minor = version_part(version, 1);
    if (major < 0)
        return "";
    if (major > 0)
        return major > 1 ? text_format(">=%ld", major - 1) : minor > 0 ? ">=1" : ">=0.1";
    long last = minor ? minor : version_part(version, 2);
    return text_format(">=0.%s%ld", minor ? "" : "0.", last * 3 / 4);
}

const char *range_beyond(const char *version, bool upwards)
{
    version = pep440_public(version);
    const char *near = range_near(version);
    return upwards ? text_format(">%s", version)
                   : text_format("%s%s<%s", near, *near ? "," : "", version);
}
