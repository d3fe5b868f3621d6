#include "formats/requirements/pep440.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define SEPARATORS "._-"

enum {
    MOST_RELEASE_PARTS = 16,
    ABSENT = -1,
};

enum phase {
    PHASE_DEV_ONLY,
    PHASE_ALPHA,
    PHASE_BETA,
    PHASE_CANDIDATE,
    PHASE_FINAL,
};

struct version {
    int64_t epoch;
    int64_t release[MOST_RELEASE_PARTS];
    size_t release_count;
    enum phase phase;
    int64_t pre, post, dev;
    const char *local;
};

static int64_t read_number(const char **at)
{
    char *end;
    int64_t number = strtoll(*at, &end, 10);
    *at = end;
    return number;
}

static bool is_separator(char character)
{
    return character && strchr(SEPARATORS, character);
}

/* ".rc1" or the like. No label may follow one that it begins with. */
static int64_t read_segment(const char **at, const char *labels)
{
    const char *start = *at + is_separator(**at);
    for (size_t length; (length = strcspn(labels, " ")); labels += length + !!labels[length]) {
        if (strncasecmp(start, labels, length) != 0)
            continue;
        *at = start + length + is_separator(start[length]);
        return isdigit((unsigned char)**at) ? read_number(at) : 0;
    }
    return ABSENT;
}

static bool read_release(const char **at, struct version *version)
{
    size_t digits = strspn(*at, DIGITS);
    if (digits && (*at)[digits] == '!') {
        version->epoch = read_number(at);
        (*at)++;
    }
    while (isdigit((unsigned char)**at) && version->release_count < MOST_RELEASE_PARTS) {
        version->release[version->release_count++] = read_number(at);
        if (**at != '.' || !isdigit((unsigned char)(*at)[1]))
            return true;
        (*at)++;
    }
    return false;
}

static void read_suffixes(const char **at, struct version *version)
{
    static const char *const labels[] = {
        [PHASE_ALPHA] = "alpha a", [PHASE_BETA] = "beta b", [PHASE_CANDIDATE] = "rc c preview pre"};
    version->phase = PHASE_ALPHA;
    while (version->phase < PHASE_FINAL &&
           (version->pre = read_segment(at, labels[version->phase])) == ABSENT)
        version->phase++;
    if (**at == '-' && isdigit((unsigned char)(*at)[1])) {
        (*at)++;
        version->post = read_number(at);
    } else {
        version->post = read_segment(at, "post rev r");
    }
    version->dev = read_segment(at, "dev");
    if (version->phase == PHASE_FINAL && version->post == ABSENT && version->dev != ABSENT)
        version->phase = PHASE_DEV_ONLY;
}

static bool is_local_label(const char *label)
{
    for (bool in_part = false;; label++) {
        if (!in_part && !isalnum((unsigned char)*label))
            return false;
        in_part = isalnum((unsigned char)*label);
        if (!in_part && !is_separator(*label))
            return !*label;
    }
}

static bool parse(const char *text, struct version *version)
{
    *version = (struct version){0};
    const char *at = text_trim(text_or(text, ""));
    at += tolower((unsigned char)*at) == 'v';
    if (!read_release(&at, version))
        return false;
    read_suffixes(&at, version);
    version->local = *at == '+' ? at + 1 : NULL;
    return version->local ? is_local_label(version->local) : !*at;
}

static int order_of(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int compare_release(const struct version *left, const struct version *right, size_t count)
{
    int order = order_of(left->epoch, right->epoch);
    for (size_t index = 0; !order && index < count; index++)
        order = order_of(left->release[index], right->release[index]);
    return order;
}

static int compare_up_to_pre(const struct version *left, const struct version *right)
{
    int order = compare_release(left, right, MOST_RELEASE_PARTS);
    order = order ? order : order_of(left->phase, right->phase);
    return order ? order : order_of(left->pre, right->pre);
}

static int compare_public(const struct version *left, const struct version *right)
{
    int order = compare_up_to_pre(left, right);
    order = order ? order : order_of(left->post, right->post);
    return order ? order
                 : order_of(left->dev == ABSENT ? INT64_MAX : left->dev,
                            right->dev == ABSENT ? INT64_MAX : right->dev);
}

/* A number comes after any word. */
static int compare_local_part(const char *left, const char *right)
{
    bool left_is_number = !left[strspn(left, DIGITS)];
    bool right_is_number = !right[strspn(right, DIGITS)];
    if (left_is_number != right_is_number)
        return left_is_number ? 1 : -1;
    return left_is_number ? order_of(read_number(&left), read_number(&right))
                          : strcasecmp(left, right);
}

static int compare(const struct version *left, const struct version *right)
{
    int order = compare_public(left, right);
    string_list ours = text_split(left->local, SEPARATORS);
    string_list theirs = text_split(right->local, SEPARATORS);
    for (size_t index = 0; !order && index < ours.count && index < theirs.count; index++)
        order = compare_local_part(ours.items[index], theirs.items[index]);
    return order ? order : order_of((int64_t)ours.count, (int64_t)theirs.count);
}

int pep440_compare(const char *left, const char *right)
{
    struct version first, second;
    bool has_first = parse(left, &first), has_second = parse(right, &second);
    return has_first && has_second ? compare(&first, &second) : has_first - has_second;
}

/* "<2.0" keeps out the pre-releases of 2.0. */
static bool is_below(const struct version *version, struct version bound)
{
    if (bound.phase == PHASE_FINAL && bound.dev == ABSENT) {
        bound.dev = 0;
        bound.phase = bound.post == ABSENT ? PHASE_DEV_ONLY : PHASE_FINAL;
    }
    return compare_public(version, &bound) < 0;
}

/* ">2.0" keeps out the post-releases of 2.0. */
static bool is_above(const struct version *version, const struct version *bound)
{
    bool is_whole = bound->post == ABSENT && bound->dev == ABSENT;
    return (is_whole ? compare_up_to_pre(version, bound) : compare_public(version, bound)) > 0;
}

static enum fit matches(const struct version *version, const char *pattern)
{
    struct version bound;
    if (!text_ends_with(pattern, ".*")) {
        if (!parse(pattern, &bound))
            return FIT_UNKNOWN;
        return FIT_IF((bound.local ? compare(version, &bound) : compare_public(version, &bound)) ==
                      0);
    }
    const char *at = pattern + (tolower((unsigned char)*pattern) == 'v');
    bound = (struct version){0};
    if (!read_release(&at, &bound) || !text_equal(at, ".*"))
        return FIT_UNKNOWN;
    return FIT_IF(compare_release(version, &bound, bound.release_count) == 0);
}

static enum fit clause_allows(const char *clause, const char *text)
{
    const char *relation = text_slice(clause, strspn(clause, "<>=!~"));
    const char *operand = text_trim(clause + strlen(relation));
    if (text_equal(relation, "==="))
        return FIT_IF(strcasecmp(operand, text) == 0);
    struct version version, bound;
    if (!parse(text, &version))
        return FIT_UNKNOWN;
    if (text_equal(relation, "==") || text_equal(relation, "!=")) {
        enum fit fit = matches(&version, operand);
        return *relation == '=' || fit == FIT_UNKNOWN ? fit : FIT_IF(fit == FIT_NO);
    }
    if (!parse(operand, &bound) || bound.local)
        return FIT_UNKNOWN;
    int order = compare_public(&version, &bound);
    if (text_equal(relation, "~=") && bound.release_count > 1)
        return FIT_IF(order >= 0 && !compare_release(&version, &bound, bound.release_count - 1));
    if (text_equal(relation, ">=") || text_equal(relation, "<="))
        return FIT_IF(*relation == '>' ? order >= 0 : order <= 0);
    if (text_equal(relation, ">"))
        return FIT_IF(is_above(&version, &bound));
    return text_equal(relation, "<") ? FIT_IF(is_below(&version, bound)) : FIT_UNKNOWN;
}

enum fit pep440_allows(const char *specifiers, const char *version)
{
    enum fit fit = FIT_YES;
    string_list clauses = text_words(specifiers, ",");
    list_each (clause, &clauses)
        if (*text_trim(clause))
            fit = fit_both(fit, version ? clause_allows(text_trim(clause), version) : FIT_UNKNOWN);
    return fit;
}

const char *pep440_public(const char *version)
{
    return text_or(text_before(version, "+"), version);
}
