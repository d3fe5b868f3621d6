#include "views/check/gate.h"

#include "base/pool.h"
#include "base/text.h"
#include "blame/ending.h"
#include "output/json_values.h"
#include "views/compare/job.h"
#include "views/findings.h"
#include "views/wording.h"
#include "words/phrases.h"

enum {
    MOST_BRIEF_SIGHTINGS = 5
};

/* Something that was seen, and in which traces. */
struct sighting {
    const char *text;
    bool fails;
    struct rank_group where;
};

struct check {
    const char *name;
    const char *required;
    const char *label;   /* of its sightings */
    const char *if_none; /* what to say when it has none */
    LIST(struct sighting) sightings;
    struct map by_text;
    const struct sighting *first_failure;
};

struct gate {
    const struct gate_terms *terms;
    struct output *output;
    struct pool *pool;
    LIST(struct check) checks; /* the requirements', and then the next two */
    struct check *severity;
    struct check *completeness;
    size_t trace_count;
};

static struct check *add_check(struct gate *gate, struct check check)
{
    struct check *added = NEW(struct check);
    *added = check;
    list_push(&gate->checks, added);
    return added;
}

struct gate *gate_create(const struct gate_terms *terms, struct output *output)
{
    struct gate *gate = NEW(struct gate);
    *gate = (struct gate){.terms = terms, .output = output, .pool = pool_current()};
    list_each (requirement, &terms->requirements)
        add_check(gate, (struct check){.name = requirement->text,
                                       .required = requirement_wording(requirement),
                                       .label = "loaded",
                                       .if_none = "nothing"});
    const char *limit = terms->fail_on == SEVERITY_ERROR ? "no error" : "no error or warning";
    gate->severity = add_check(
        gate,
        (struct check){.name = "findings", .required = limit, .label = "found", .if_none = limit});
    gate->completeness = add_check(
        gate,
        (struct check){.name = "complete",
                       .required = "a complete trace, since an incomplete one proves no absence",
                       .label = "found",
                       .if_none = "nothing is missing from the trace"});
    return gate;
}

static void add_sighting(struct gate *gate, struct check *check, const struct trace *trace,
                         const char *text, bool fails)
{
    struct pool *callers_pool = pool_use(gate->pool);
    struct sighting *sighting = map_get(&check->by_text, text);
    if (!sighting) {
        sighting = NEW(struct sighting);
        *sighting = (struct sighting){.text = text_copy(text), .fails = fails};
        map_put(&check->by_text, sighting->text, sighting);
        list_push(&check->sightings, sighting);
    }
    if (fails && !check->first_failure)
        check->first_failure = sighting;
    if (trace)
        list_push(&sighting->where.ranks, rank_of(trace));
    pool_use(callers_pool);
}

static void check_findings(struct gate *gate, const struct trace *trace)
{
    finding_list findings = rules_diagnose(trace);
    bool has_error = false;
    list_each (finding, &findings) {
        has_error |= finding->severity == SEVERITY_ERROR;
        if (finding->severity == SEVERITY_NOTE)
            continue;
        bool is_ignored = strings_contain(&gate->terms->ignored_ids, finding->id);
        const char *text =
            text_format("%s%s", is_ignored ? "ignored " : "", finding_heading(finding));
        add_sighting(gate, gate->severity, trace, text,
                     !is_ignored && finding->severity >= gate->terms->fail_on);
    }
    if (ending_of(trace)->failed && !has_error)
        add_sighting(gate, gate->severity, trace,
                     text_format("no error, though the program failed (%s)",
                                 text_or(wording_exit(&trace->run), "an exception")),
                     false);
}

void gate_add(struct gate *gate, const struct trace *trace)
{
    output_protect(gate->output, trace);
    list_each (requirement, &gate->terms->requirements) {
        struct check *check = gate->checks.items[requirement_index];
        struct judgement judgement = requirement_judge(requirement, trace);
        list_each (text, &judgement.failing)
            add_sighting(gate, check, trace, text, true);
        list_each (text, &judgement.meeting)
            add_sighting(gate, check, trace, text, false);
    }
    check_findings(gate, trace);
    list_each (gap, &trace->gaps)
        add_sighting(gate, gate->completeness, trace, text_format("incomplete: %s", gap->detail),
                     true);
    gate->trace_count++;
}

void gate_add_unread(struct gate *gate, const char *problem)
{
    add_sighting(gate, gate->completeness, NULL, problem, true);
}

static const char *describe(const struct gate *gate, const struct sighting *sighting)
{
    size_t count = sighting->where.ranks.count;
    if (count == 0 || count == gate->trace_count)
        return sighting->text;
    return text_format("%s, in %s", sighting->text, rank_group_name(&sighting->where));
}

static void add_sightings(const struct gate *gate, struct section *section,
                          const struct check *check, bool failing, const char *label)
{
    size_t count = 0, limit = gate->output->options.verbose ? SIZE_MAX : MOST_BRIEF_SIGHTINGS;
    list_each (sighting, &check->sightings)
        if (sighting->fails == failing && count++ < limit)
            section_add_row(section, count > 1 ? "" : label, "%s", describe(gate, sighting));
    if (count > limit)
        section_add_row(section, "", "and %zu more, which -v lists", count - limit);
}

static void add_results(const struct gate *gate, struct document *document)
{
    list_each (check, &gate->checks) {
        if (!check->first_failure)
            continue;
        struct section *section =
            document_add_section(document, text_format("FAIL %s", check->name));
        section->tone = TONE_BAD;
        section_add_row(section, "required", "%s", check->required);
        add_sightings(gate, section, check, true, check->label);
        add_sightings(gate, section, check, false, "also");
    }
    struct section *passed = document_add_section(document, NULL);
    list_each (check, &gate->checks) {
        const char *label = text_format("ok %s", check->name);
        if (check->first_failure)
            continue;
        add_sightings(gate, passed, check, false, label);
        if (!check->sightings.count)
            section_add_row(passed, label, "%s", check->if_none);
    }
}

static json_t *results_json(const struct gate *gate)
{
    json_t *checks = json_array();
    list_each (check, &gate->checks) {
        json_t *failing = json_array(), *passing = json_array();
        list_each (sighting, &check->sightings)
            json_array_append_new(sighting->fails ? failing : passing,
                                  json_text(describe(gate, sighting)));
        json_array_append_new(checks, JSON_OBJECT({"name", json_text(check->name)},
                                                  {"passed", json_boolean(!check->first_failure)},
                                                  {"required", json_text(check->required)},
                                                  {"failing", failing}, {"passing", passing}));
    }
    return checks;
}

static const struct check *first_failed(const struct gate *gate)
{
    list_each (check, &gate->checks)
        if (check->first_failure)
            return check;
    return NULL;
}

bool gate_print(const struct gate *gate)
{
    struct document document = {0};
    const struct check *failed = first_failed(gate);
    if (!failed)
        document_set_verdict(&document, TONE_GOOD, "check passed on %s.",
                             phrase_count(gate->trace_count, "trace"));
    else if (failed == gate->severity || failed == gate->completeness)
        document_set_verdict(&document, TONE_BAD, "check failed: %s",
                             describe(gate, failed->first_failure));
    else
        document_set_verdict(&document, TONE_BAD, "check failed: required %s; loaded %s",
                             failed->required, describe(gate, failed->first_failure));
    if (gate->output->options.format == FORMAT_JSON) {
        output_json(gate->output,
                    JSON_OBJECT({"schema", json_integer(JSON_SCHEMA)},
                                {"verdict", json_text(document.verdict)},
                                {"passed", json_boolean(!failed)}, {"checks", results_json(gate)}));
    } else {
        add_results(gate, &document);
        output_document(gate->output, &document);
    }
    return !failed;
}
