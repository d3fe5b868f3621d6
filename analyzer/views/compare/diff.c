#include "views/compare/diff.h"

#include "base/text.h"
#include "blame/ending.h"
#include "output/json_values.h"
#include "views/compare/differences.h"
#include "views/findings.h"
#include "views/wording.h"
#include "words/phrases.h"

enum {
    MOST_BRIEF_CHANGES = 4,
    MOST_NAMED = 6,
};

struct side {
    const char *name;
    const struct trace *trace;
    finding_list findings;
};

struct diff {
    struct side sides[2];
    difference_list differences;
    bool verbose;
    struct document document;
};

static int side_with(const struct difference *difference)
{
    return difference->sides[0].present ? 0 : 1;
}

static const struct finding *finding_of(const struct diff *diff,
                                        const struct difference *difference)
{
    int side = side_with(difference);
    list_each (finding, &diff->sides[side].findings)
        if (text_equal(finding->id, difference->subject) &&
            text_equal(finding->title, difference->sides[side].shown))
            return finding;
    return NULL;
}

/* An error that only one run has, else such a warning. */
static const struct difference *leading_difference(const struct diff *diff)
{
    list_each (difference, &diff->differences)
        if (difference->weight == WEIGHT_FINDING &&
            finding_of(diff, difference)->severity == SEVERITY_ERROR)
            return difference;
    return list_first(&diff->differences);
}

static const char *sentence_for(const struct diff *diff, const struct difference *difference)
{
    int side = side_with(difference);
    const char *name = diff->sides[side].name;
    if (difference->weight == WEIGHT_FINDING)
        return text_format("Only in %s: %s", name, difference->sides[side].shown);
    if (difference->weight == WEIGHT_FAILURE)
        return text_format("%s loaded in %s, and failed to in %s: %s", difference->subject, name,
                           diff->sides[!side].name, difference->sides[!side].detail);
    if (difference->weight == WEIGHT_ENDING)
        return text_format("Both loaded the same, but ended differently (A: %s; B: %s)",
                           difference_gist(difference, 0), difference_gist(difference, 1));
    return text_format("%s is %s in A, but %s in B", difference->subject,
                       difference_gist(difference, 0), difference_gist(difference, 1));
}

static void set_verdict(struct diff *diff)
{
    const struct difference *leading = leading_difference(diff);
    bool incomplete = diff->sides[0].trace->gaps.count || diff->sides[1].trace->gaps.count;
    const char *sentence = leading      ? phrase_sentence(sentence_for(diff, leading))
                           : incomplete ? "No difference was seen."
                                        : "No difference: both runs loaded the same.";
    document_set_verdict(&diff->document, leading || incomplete ? TONE_WARNING : TONE_GOOD, "%s%s",
                         sentence, incomplete ? " A trace is incomplete." : "");
}

static void add_runs(struct diff *diff)
{
    struct section *section = document_add_section(&diff->document, NULL);
    section->priority = PRIORITY_ALWAYS;
    array_each (side, diff->sides) {
        const struct trace *trace = side->trace;
        const char *ending = text_or(ending_symptom(trace), wording_exit(&trace->run));
        section_add_row(section, side->name, "%s (%s)", trace->source,
                        text_or(ending, "its end was not seen"));
        if (trace->gaps.count)
            section_add_row(section, "", "Incomplete: %s", trace->gaps.items[0]->detail)->tone =
                TONE_WARNING;
    }
}

static void add_findings(struct diff *diff)
{
    const struct difference *leading = leading_difference(diff);
    list_each (difference, &diff->differences) {
        if (difference->weight != WEIGHT_FINDING)
            continue;
        const struct finding *finding = finding_of(diff, difference);
        const char *title = text_format("In %s, %s", diff->sides[side_with(difference)].name,
                                        finding_heading(finding));
        document_add_finding(&diff->document, title, finding,
                             difference == leading ? PRIORITY_HIGH : PRIORITY_NORMAL,
                             diff->verbose);
    }
}

static void add_change(const struct diff *diff, struct section *section,
                       const struct difference *difference)
{
    string_list lines = {0};
    for (int side = 0; side < 2; side++) {
        const struct difference_side *own = &difference->sides[side];
        const char *gist = difference_gist(difference, side);
        bool needs_detail = diff->verbose || !own->present;
        if (needs_detail && own->detail && !text_contains(gist, own->detail))
            gist = text_format("%s (%s)", gist, own->detail);
        list_push(&lines, text_format("%s: %s", diff->sides[side].name, gist));
    }
    section_add_block(section, BLOCK_PROSE, difference->subject)->lines = lines;
}

static void add_changes(struct diff *diff, const char *title, enum weight from, enum weight to)
{
    struct section *section = document_add_section(&diff->document, title);
    list_each (difference, &diff->differences) {
        if (difference->weight < from || difference->weight > to)
            continue;
        section->priority =
            section->blocks.count < MOST_BRIEF_CHANGES ? PRIORITY_HIGH : PRIORITY_LOW;
        add_change(diff, section, difference);
    }
}

/* A run that fails early lacks all that comes later, so these are many and seldom the cause. */
static void add_one_sided(struct diff *diff)
{
    struct section *section = document_add_section(&diff->document, NULL);
    for (int side = 0; side < 2; side++) {
        string_list names = {0};
        list_each (difference, &diff->differences)
            if (difference_is_one_sided(difference) && side_with(difference) == side)
                list_push(&names, difference->subject);
        if (names.count)
            section_add_row(section, text_format("Only in %s", diff->sides[side].name), "%s",
                            phrase_list(&names, diff->verbose ? SIZE_MAX : MOST_NAMED));
    }
}

static json_t *side_json(const struct side *side)
{
    return JSON_OBJECT({"trace", json_text(side->trace->source)},
                       {"complete", json_boolean(!side->trace->gaps.count)});
}

bool diff_print(const struct trace *first, const struct trace *second, const struct output *output)
{
    struct diff diff = {
        .sides = {{"A", first, rules_diagnose(first)}, {"B", second, rules_diagnose(second)}},
        .verbose = output->options.verbose,
        .document.line_limit = SCREEN_LINES,
    };
    diff.differences =
        differences_between(profile_of(first, &diff.sides[0].findings),
                            profile_of(second, &diff.sides[1].findings), COMPARE_PORTABLY);
    set_verdict(&diff);
    if (output->options.format == FORMAT_JSON) {
        output_json(output,
                    JSON_OBJECT({"schema", json_integer(JSON_SCHEMA)},
                                {"verdict", json_text(diff.document.verdict)},
                                {"a", side_json(&diff.sides[0])}, {"b", side_json(&diff.sides[1])},
                                {"differences", differences_json(&diff.differences, "a", "b")}));
        return diff.differences.count > 0;
    }
    add_runs(&diff);
    add_findings(&diff);
    add_changes(&diff, "Changed", WEIGHT_CONFLICT, WEIGHT_FAILURE);
    add_one_sided(&diff);
    add_changes(&diff, "Settings that differ too", WEIGHT_SETTING, WEIGHT_SETTING);
    output_document(output, &diff.document);
    return diff.differences.count > 0;
}
