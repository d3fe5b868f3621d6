#include "base/text.h"
#include "output/json_values.h"
#include "views/report/parts.h"
#include "words/phrases.h"

enum {
    MOST_BRIEF_GROUPS = 3,
    MOST_BRIEF_DIFFERENCES = 3,
    MOST_NAMED = 3,
};

/* What a rank has that the others do not says more than what the rules made of it. */
static const struct difference *telling_difference(const struct rank_group *group)
{
    list_each (difference, &group->differences)
        if (difference->weight == WEIGHT_CONFLICT)
            return difference;
    return list_first(&group->differences);
}

static const char *describe_presence(const struct rank_group *group, bool in_group)
{
    string_list names = {0};
    list_each (difference, &group->differences)
        if (difference_is_one_sided(difference) && difference->sides[0].present == in_group)
            strings_push_unique(&names, difference->subject);
    if (!names.count)
        return NULL;
    return text_format("%s %s", in_group ? "also has" : "lacks", phrase_list(&names, MOST_NAMED));
}

static const char *describe(const struct rank_group *group, const struct difference *difference)
{
    const struct difference_side *own = &difference->sides[0], *usual = &difference->sides[1];
    if (difference->weight == WEIGHT_FINDING)
        return own->present ? own->shown : text_format("it is free of this: %s", usual->shown);
    if (difference_is_one_sided(difference)) {
        string_list parts = {0};
        strings_push_unique(&parts, describe_presence(group, true));
        strings_push_unique(&parts, describe_presence(group, false));
        return text_format("it %s", text_join(&parts, ", and "));
    }
    if (difference->weight == WEIGHT_ENDING)
        return text_format("it ended differently (%s; elsewhere: %s)",
                           difference_gist(difference, 0), difference_gist(difference, 1));
    if (difference->weight == WEIGHT_SETTING)
        return text_format("%s is %s (elsewhere: %s)", difference->subject, own->shown,
                           usual->shown);
    if (difference->weight == WEIGHT_FAILURE)
        return own->present
                   ? text_format("%s loaded, and failed to load in the rest", difference->subject)
                   : text_format("%s failed to load (%s)", difference->subject, own->detail);
    return text_format("%s is %s, not %s", difference->subject, difference_gist(difference, 0),
                       difference_gist(difference, 1));
}

/* In most jobs one rank alone logs or saves, and imports what that takes. */
static bool is_incidental(const struct difference *difference)
{
    bool is_ordinary = difference->kind == ASPECT_LIBRARY || difference->kind == ASPECT_PYTHON;
    return difference->weight == WEIGHT_SETTING ||
           (is_ordinary && difference_is_one_sided(difference));
}

bool report_odd_rank_leads(const struct job *job)
{
    list_each (group, &job->groups)
        list_each (difference, &group->differences)
            if (!is_incidental(difference))
                return true;
    return false;
}

const char *report_odd_rank_sentence(const struct job *job)
{
    if (job->groups.count < 2)
        return NULL;
    const struct rank_group *odd = job->groups.items[0], *usual = list_last(&job->groups);
    const char *noun = usual->ranks.items[0]->number.known ? "other rank" : "other run";
    const char *others = usual->ranks.count == 1 ? rank_name(usual->ranks.items[0])
                                                 : phrase_count(usual->ranks.count, noun);
    return phrase_sentence(text_format("%s %s from %s: %s", rank_group_name(odd),
                                       odd->ranks.count == 1 ? "differs" : "differ", others,
                                       describe(odd, telling_difference(odd))));
}

/* The verdict has already told the main difference of the group in place 0. */
static void add_group(struct report *report, const struct rank_group *group, size_t place)
{
    struct section *section = document_add_section(&report->document, rank_group_name(group));
    section->tone = TONE_WARNING;
    const struct difference *telling = telling_difference(group);
    bool told_one_sided = false;
    list_each (difference, &group->differences) {
        /* One line names all of these. */
        if (told_one_sided && difference_is_one_sided(difference))
            continue;
        told_one_sided |= difference_is_one_sided(difference);
        bool is_brief = section->blocks.count < MOST_BRIEF_DIFFERENCES || difference == telling ||
                        text_starts_with(difference->subject, "LD_");
        section->priority = place < MOST_BRIEF_GROUPS && is_brief ? PRIORITY_HIGH : PRIORITY_LOW;
        const char *line = describe(group, difference), *detail = difference->sides[0].detail;
        bool has_more = difference == telling && detail && !text_contains(line, detail);
        if (!has_more || place > 0)
            section_add_paragraph(section, "%s", line);
        if (has_more)
            section_add_paragraph(section, "%s: %s", difference->subject, detail);
    }
}

void report_add_ranks(struct report *report, const struct job *job)
{
    if (job->groups.count < 2)
        return;
    list_each (group, &job->groups)
        if (group->differences.count)
            add_group(report, group, group_index);
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_HIGH;
    section_add_paragraph(section, "Compared with %s.%s", rank_group_name(list_last(&job->groups)),
                          job->groups.count > 2
                              ? text_format(" There are %zu groups in all.", job->groups.count)
                              : "");
}

json_t *report_ranks_json(const struct job *job)
{
    json_t *groups = json_array();
    rank_group_list all = {0};
    list_each (group, &job->cut_short)
        list_push(&all, group);
    list_each (group, &job->groups)
        list_push(&all, group);
    list_each (group, &all) {
        json_t *members = json_array();
        list_each (rank, &group->ranks)
            json_array_append_new(members, JSON_OBJECT({"rank", json_optional(rank->number)},
                                                       {"host", json_text(rank->host)},
                                                       {"trace", json_text(rank->source)}));
        json_t *differences = differences_json(&group->differences, "here", "usual");
        json_array_append_new(groups,
                              JSON_OBJECT({"members", members}, {"differences", differences}));
    }
    return groups;
}
