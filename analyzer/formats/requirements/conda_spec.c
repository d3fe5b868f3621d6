#include "formats/requirements/conda_spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define RELATION_CHARACTERS "<>=!~"

struct conda_spec conda_spec_parse(const char *text)
{
    const char *name = text_slice(text, strcspn(text, " [" RELATION_CHARACTERS));
    string_list words = text_words(text + strlen(name), " ");
    return (struct conda_spec){name, text_or(list_first(&words), ""),
                               words.count > 1 ? words.items[1] : NULL};
}

/* The next run of digits or of letters; "0" once there is none. */
static const char *next_run(const char **at)
{
    size_t length = isdigit((unsigned char)**at) ? strspn(*at, DIGITS) : strcspn(*at, DIGITS);
    *at += length;
    return length ? text_slice(*at - length, length) : "0";
}

static int rank_of(const char *run)
{
    if (isdigit((unsigned char)*run))
        return 2;
    return strcasecmp(run, "dev") == 0 ? 0 : strcasecmp(run, "post") == 0 ? 3 : 1;
}

static int compare_runs(const char *left, const char *right)
{
    if (rank_of(left) != rank_of(right))
        return rank_of(left) - rank_of(right);
    if (!isdigit((unsigned char)*left))
        return strcasecmp(left, right);
    long long first = strtoll(left, NULL, 10), second = strtoll(right, NULL, 10);
    return (first > second) - (first < second);
}

/* A component that begins with a letter has a 0 before it. */
static const char *component_at(const string_list *components, size_t index)
{
    return text_format("0%s", index < components->count ? components->items[index] : "");
}

/* The epoch comes first. */
static string_list components_of(const char *version)
{
    version = text_or(text_before(version, "+"), version);
    return text_words(strchr(version, '!') ? version : text_format("0!%s", version), "!._-");
}

static int compare_first(const char *left, const char *right, size_t count)
{
    string_list ours = components_of(left), theirs = components_of(right);
    int order = 0;
    for (size_t index = 0; !order && index < count && (index < ours.count || index < theirs.count);
         index++) {
        const char *first = component_at(&ours, index), *second = component_at(&theirs, index);
        while (!order && (*first || *second))
            order = compare_runs(next_run(&first), next_run(&second));
    }
    return order;
}

int conda_version_compare(const char *left, const char *right)
{
    return compare_first(left, right, SIZE_MAX);
}

/* "1.1.1*" takes in 1.1.1w, and not 1.1.10. */
static bool starts_with(const char *version, const char *prefix)
{
    return !compare_first(version, prefix, components_of(prefix).count) ||
           (text_starts_with(version, prefix) && isalpha((unsigned char)version[strlen(prefix)]));
}

static enum fit clause_allows(const char *clause, const char *version)
{
    const char *relation = text_slice(clause, strspn(clause, RELATION_CHARACTERS));
    const char *operand = clause + strlen(relation);
    const char *bound = text_slice(operand, strcspn(operand, "*"));
    if (strpbrk(operand, "()[^") || !text_is_empty(text_after(operand, "*")))
        return FIT_UNKNOWN;
    int order = conda_version_compare(version, bound);
    if (*relation == '<' || *relation == '>')
        return FIT_IF(order ? (order < 0) == (*relation == '<') : relation[1] == '=');
    if (*relation == '~')
        return FIT_IF(order >= 0 && !compare_first(version, bound, components_of(bound).count - 1));
    bool is_prefix = strchr(operand, '*') || text_equal(relation, "=");
    return FIT_IF((is_prefix ? !*bound || starts_with(version, bound) : !order) !=
                  (*relation == '!'));
}

enum fit conda_versions_allow(const char *versions, const char *version)
{
    if (text_is_empty(versions) || !version)
        return text_is_empty(versions) ? FIT_YES : FIT_UNKNOWN;
    if (strchr(versions, '('))
        return FIT_UNKNOWN;
    enum fit any = FIT_NO;
    string_list alternatives = text_words(versions, "|");
    list_each (alternative, &alternatives) {
        enum fit all = FIT_YES;
        string_list clauses = text_words(alternative, ",");
        list_each (clause, &clauses)
            all = fit_both(all, clause_allows(clause, version));
        any = fit_either(any, all);
    }
    return any;
}
