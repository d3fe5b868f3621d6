/* Reads questions, one a line with tabs between the words, and prints an answer to each. */
#include <stdio.h>

#include "base/text.h"
#include "formats/requirements/conda_spec.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"

static const char *sign(int order)
{
    return order < 0 ? "<" : order > 0 ? ">" : "=";
}

static const char *answer(const char *question, const char *const *words)
{
    static const char *const fits[] = {[FIT_UNKNOWN] = "?", [FIT_YES] = "yes", [FIT_NO] = "no"};
    if (text_equal(question, "order"))
        return sign(pep440_compare(words[0], words[1]));
    if (text_equal(question, "allows"))
        return fits[pep440_allows(words[0], words[1])];
    if (text_equal(question, "conda-order"))
        return sign(conda_version_compare(words[0], words[1]));
    if (text_equal(question, "conda-allows"))
        return fits[conda_versions_allow(conda_spec_parse(words[0]).versions, words[1])];
    struct pep508 parsed = pep508_parse(words[0]);
    struct marker_facts facts = {words[1], words[2], "6.8.0", words[3]};
    return text_format("%s|%s|%s|%s|%s", text_or(parsed.name, ""), text_join(&parsed.extras, ","),
                       parsed.specifiers, text_or(parsed.url, ""),
                       fits[pep508_marker_holds(parsed.marker, &facts)]);
}

int main(void)
{
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        string_list words = text_split(line, "\t\n");
        puts(answer(words.items[0], words.items + 1));
    }
    return 0;
}
