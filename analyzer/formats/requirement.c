#include "formats/requirement.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"

#define OPERATOR_CHARACTERS "<>=!~"

static size_t name_length(const char *requirement)
{
    return strcspn(requirement, " ([;@" OPERATOR_CHARACTERS);
}

const char *requirement_name(const char *requirement)
{
    return package_name_normalize(text_slice(requirement, name_length(requirement)));
}

static int component_count(const char *version)
{
    int count = 0;
    while (version_part(version, count) >= 0)
        count++;
    return count;
}

static bool clause_allows(const char *clause, const char *version)
{
    size_t operator_length = strspn(clause, OPERATOR_CHARACTERS);
    const char *relation = text_slice(clause, operator_length);
    const char *bound = text_trim(clause + operator_length);
    if (!isdigit((unsigned char)*bound))
        return true;
    int parts = component_count(bound);
    int order = version_compare(version, bound);
    bool is_prefix = text_contains(bound, "*") || text_equal(relation, "=");
    bool equal = is_prefix ? version_compare(version_truncate(version, parts), bound) == 0 : !order;
    if (text_equal(relation, "!="))
        return !equal;
    if (text_equal(relation, "~="))
        return order >= 0 &&
               (parts < 2 || version_has_prefix(version, version_truncate(bound, parts - 1)));
    if (relation[0] == '>')
        return relation[1] ? order >= 0 : order > 0;
    if (relation[0] == '<')
        return relation[1] ? order <= 0 : order < 0;
    return equal;
}

static bool all_clauses_allow(const char *range, const char *version)
{
    string_list clauses = text_words(range, ",");
    list_each (clause, &clauses)
        if (!clause_allows(text_trim(clause), version))
            return false;
    return true;
}

/* Without the name, extras, brackets, and conda's build string. */
static const char *range_of(const char *requirement)
{
    const char *rest = requirement + name_length(requirement);
    rest = text_or(text_after(rest, "]"), rest);
    rest = text_trim(text_replace(text_replace(rest, "(", ""), ")", ""));
    const char *space = strrchr(rest, ' ');
    bool has_build = space && !strchr("," OPERATOR_CHARACTERS, space[-1]) &&
                     !strchr("," OPERATOR_CHARACTERS, space[1]);
    return has_build ? text_slice(rest, (size_t)(space - rest)) : rest;
}

bool requirement_allows(const char *requirement, const char *version)
{
    if (version_part(version, 0) < 0 || strpbrk(requirement, ";@"))
        return true;
    string_list alternatives = text_words(range_of(requirement), "|");
    list_each (alternative, &alternatives)
        if (all_clauses_allow(alternative, version))
            return true;
    return alternatives.count == 0;
}

static string_list requirements_on(const struct package *package, const char *name)
{
    string_list found = {0};
    if (!package)
        return found;
    const string_list *lists[] = {&package->requirements, &package->constraints};
    array_each (list, lists)
        list_each (requirement, *list)
            if (text_equal(requirement_name(requirement), name))
                list_push(&found, requirement);
    return found;
}

bool package_requires(const struct package *package, const char *name)
{
    return requirements_on(package, name).count > 0;
}

const char *package_requirement_against(const struct package *package, const char *name,
                                        const char *version)
{
    string_list requirements = requirements_on(package, name);
    list_each (requirement, &requirements)
        if (!requirement_allows(requirement, version))
            return requirement;
    return NULL;
}
