#include "formats/requirements/pep508.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "formats/requirements/pep440.h"
#include "knowledge/components.h"

#define BLANKS " \t"
#define VERSION_VARIABLES \
    "python_version python_full_version implementation_version platform_release"

enum {
    DEEPEST_BRACKETS = 64
};

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("._-", text[length])))
        length++;
    return length;
}

/* A URL may hold a semicolon, so the one before its marker follows a space. */
static const char *read_url(const char *text, struct pep508 *requirement)
{
    text += strspn(text, BLANKS);
    requirement->url = text_slice(text, strcspn(text, BLANKS));
    return text + strlen(requirement->url);
}

struct pep508 pep508_parse(const char *text)
{
    struct pep508 requirement = {.specifiers = ""};
    text += strspn(text, BLANKS);
    if (!isalnum((unsigned char)*text))
        return requirement;
    requirement.name = package_name_normalize(text_slice(text, word_length(text)));
    text += word_length(text);
    text += strspn(text, BLANKS);
    if (*text == '[' && strchr(text, ']')) {
        string_list extras = text_words(text_before(text + 1, "]"), "," BLANKS);
        list_each (extra, &extras)
            strings_push_unique(&requirement.extras, package_name_normalize(extra));
        text = text_trim(text_after(text, "]"));
    }
    if (*text == '@') {
        text = read_url(text + 1, &requirement);
    } else {
        string_list words = text_words(text_slice(text, strcspn(text, ";")), "()" BLANKS);
        requirement.specifiers = text_join(&words, "");
    }
    requirement.marker = strchr(text, ';') ? text_trim(text_after(text, ";")) : NULL;
    return requirement;
}

struct reader {
    const char *at;
    const struct marker_facts *facts;
    const char *named_extra;
    int depth;
    bool failed;
};

struct operand {
    const char *variable; /* NULL for a quoted string */
    const char *value;    /* NULL when it is unknown */
};

static bool accept(struct reader *reader, const char *token)
{
    reader->at += strspn(reader->at, BLANKS);
    bool is_word = isalpha((unsigned char)*token);
    if (!text_starts_with(reader->at, token) ||
        (is_word && word_length(reader->at) != strlen(token)))
        return false;
    reader->at += strlen(token);
    return true;
}

static const char *variable_value(const char *name, const struct marker_facts *facts)
{
    const char *full = version_part(facts->python_version, 2) < 0 ? NULL : facts->python_version;
    const struct {
        const char *name, *value;
    } variables[] = {
        {"extra", text_or(facts->extra, "")},
        {"python_version", version_truncate(facts->python_version, 2)},
        {"python_full_version", full},
        {"implementation_version", full},
        {"platform_machine", facts->machine},
        {"platform_release", facts->kernel},
        {"os_name", "posix"},
        {"sys_platform", "linux"},
        {"platform_system", "Linux"},
        {"implementation_name", "cpython"},
        {"platform_python_implementation", "CPython"},
        {"python_implementation", "CPython"},
    };
    array_each (variable, variables)
        if (text_equal(variable->name, name))
            return variable->value;
    return NULL;
}

static struct operand read_operand(struct reader *reader)
{
    const char *start = reader->at + strspn(reader->at, BLANKS);
    const char *close = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    if (close) {
        reader->at = close + 1;
        return (struct operand){.value = text_slice(start + 1, (size_t)(close - start - 1))};
    }
    reader->at = start + word_length(start);
    reader->failed |= reader->at == start;
    /* Old metadata has os.name for os_name. */
    const char *name = text_replace(text_slice(start, word_length(start)), ".", "_");
    return (struct operand){name, variable_value(name, reader->facts)};
}

static const char *read_relation(struct reader *reader)
{
    static const char *const relations[] = {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"};
    array_each (relation, relations)
        if (accept(reader, *relation))
            return *relation;
    reader->failed |= !accept(reader, "not") || !accept(reader, "in");
    return "not in";
}

static enum fit compare_text(const char *left, const char *relation, const char *right)
{
    if (text_ends_with(relation, "in"))
        return FIT_IF(text_contains(right, left) == text_equal(relation, "in"));
    if (text_equal(relation, "==") || text_equal(relation, "!="))
        return FIT_IF(text_equal(left, right) == (*relation == '='));
    return FIT_UNKNOWN; /* installers disagree on the order of what is no version */
}

static enum fit read_comparison(struct reader *reader)
{
    struct operand left = read_operand(reader);
    const char *relation = read_relation(reader);
    struct operand right = read_operand(reader);
    const char *variable = text_or(left.variable, right.variable);
    if (!left.value || !right.value)
        return FIT_UNKNOWN;
    if (text_equal(variable, "extra")) {
        left.value = package_name_normalize(left.value);
        right.value = package_name_normalize(right.value);
        reader->named_extra =
            text_or(reader->named_extra, left.variable ? right.value : left.value);
    }
    enum fit fit = FIT_UNKNOWN;
    if (text_matches_any(variable, VERSION_VARIABLES))
        fit = pep440_allows(text_format("%s%s", relation, right.value), left.value);
    return fit == FIT_UNKNOWN ? compare_text(left.value, relation, right.value) : fit;
}

static enum fit read_alternatives(struct reader *reader);

static enum fit read_term(struct reader *reader)
{
    if (reader->depth == DEEPEST_BRACKETS || !accept(reader, "("))
        return read_comparison(reader);
    reader->depth++;
    enum fit fit = read_alternatives(reader);
    reader->depth--;
    reader->failed |= !accept(reader, ")");
    return fit;
}

static enum fit read_alternatives(struct reader *reader)
{
    enum fit any = FIT_NO;
    do {
        enum fit all = FIT_YES;
        do
            all = fit_both(all, read_term(reader));
        while (accept(reader, "and"));
        any = fit_either(any, all);
    } while (accept(reader, "or"));
    return any;
}

enum fit pep508_marker_holds(const char *marker, const struct marker_facts *facts)
{
    if (!marker)
        return FIT_YES;
    struct reader reader = {.at = marker, .facts = facts};
    enum fit fit = read_alternatives(&reader);
    return reader.failed || *reader.at ? FIT_UNKNOWN : fit;
}

const char *pep508_marker_extra(const char *marker)
{
    struct reader reader = {.at = text_or(marker, ""), .facts = &(struct marker_facts){0}};
    read_alternatives(&reader);
    return reader.named_extra;
}
