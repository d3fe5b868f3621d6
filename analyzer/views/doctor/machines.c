#include "views/doctor/machines.h"

#include "base/pool.h"
#include "base/text.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "output/json_values.h"
#include "words/phrases.h"

static enum tone tone_of(enum gpu_fit fit)
{
    return fit == GPU_FIT_RUNS ? TONE_GOOD : fit == GPU_FIT_JIT ? TONE_WARNING : TONE_BAD;
}

static const char *answer_of(enum gpu_fit fit)
{
    return fit <= GPU_FIT_JIT ? "yes" : "no";
}

const char *machines_verdict(const assessment_list *assessments)
{
    size_t count = assessments->count, running = 0;
    list_each (assessment, assessments)
        running += assessment->fit <= GPU_FIT_JIT;
    if (count == 1)
        return text_format("%s on %s", running ? "runs" : "does not run",
                           machine_label(assessments->items[0]->machine));
    if (running == count)
        return count == 2 ? "runs on both machines"
                          : text_format("runs on all %zu machines", count);
    return text_format("runs on %zu of %zu machines", running, count);
}

static const char *remark_of(const struct assessment *assessment, bool is_broken)
{
    const struct part *worst = assessment->worst;
    if (is_broken && assessment->fit <= GPU_FIT_JIT)
        return "once the errors below are fixed";
    if (assessment->fit != GPU_FIT_RUNS)
        return text_format("%s %s", worst->label, part_words(worst, assessment->machine));
    if (!worst->binary->fatbins.count)
        return text_format("by its CUDA version alone: %s has no GPU code to read", worst->label);
    string_list failing = {0};
    list_each (part, &assessment->parts)
        if (part->binary && part->fitness.fit > GPU_FIT_JIT)
            list_push(&failing, part->label);
    if (failing.count)
        return text_format("except for %s", phrase_list(&failing, 2));
    unsigned sm = gpu_arch_parse(assessment->machine->arch);
    return sm && !gpu_architecture_of(sm) ? "if it follows the rules of the GPUs that are known"
                                          : NULL;
}

static const char *driver_cell(const struct machine *machine)
{
    const char *label = machine_driver_label(machine);
    return text_or(text_after(label, "the "), label);
}

void machines_add_table(struct document *document, const assessment_list *assessments,
                        bool is_broken)
{
    struct table *table =
        section_add_table(document_add_section(document, NULL), "", "", "", "", NULL);
    list_each (assessment, assessments)
        table_add_row(table, text_or(assessment->machine->gpu, "any GPU"),
                      driver_cell(assessment->machine), answer_of(assessment->fit),
                      remark_of(assessment, is_broken))
            ->tone = tone_of(assessment->fit);
}

static void add_cell(struct table_row *row, const char *text, enum tone tone)
{
    list_push(&row->cells, text);
    enum tone *kept = NEW(enum tone);
    *kept = tone;
    list_push(&row->cell_tones, kept);
}

static const char *cell_words(const struct part *part)
{
    static const char *const words[] = {
        [GPU_FIT_RUNS] = "runs",
        [GPU_FIT_JIT] = "JIT",
        [GPU_FIT_NO_CODE] = "no code",
        [GPU_FIT_PTX_TOO_NEW] = "PTX too new",
        [GPU_FIT_PACKED_TOO_NEW] = "driver too old",
        [GPU_FIT_RUNTIME_TOO_NEW] = "driver too old",
        [GPU_FIT_OTHER_HOST] = "other CPU",
    };
    return part->binary ? words[part->fitness.fit] : "no CUDA";
}

void machines_add_grid(struct document *document, const assessment_list *assessments)
{
    struct section *section = document_add_section(document, "By package");
    struct table *table = section_add_table(section, "PACKAGE", NULL);
    list_each (assessment, assessments)
        list_push(&table->headers, machine_label(assessment->machine));
    list_each (part, &assessments->items[0]->parts) {
        struct table_row *row = NEW(struct table_row);
        add_cell(row, part->label, TONE_PLAIN);
        list_each (assessment, assessments) {
            const struct part *there = assessment->parts.items[part_index];
            add_cell(row, cell_words(there), tone_of(there->fitness.fit));
        }
        list_push(&table->rows, row);
    }
}

/* "sm_70 to sm_90, sm_120": by the GPUs that exist, less those that only come with Arm. */
static const char *ranges_of(const string_list *archs)
{
    string_list ranges = {0};
    const char *first = NULL, *last = NULL;
    for (const struct gpu_architecture *row = gpu_architectures;; row++) {
        const char *arch = text_format("sm_%u", row->sm);
        if (strings_contain(archs, arch)) {
            first = text_or(first, arch);
            last = arch;
        } else if (first && (!row->sm || !gpu_architecture_is_for_arm(row))) {
            list_push(&ranges, first == last ? first : text_format("%s to %s", first, last));
            first = NULL;
        }
        if (!row->sm)
            return text_join(&ranges, " or ");
    }
}

const char *support_sentence(const struct support *support)
{
    if (!support->has_gpu_code)
        return NULL;
    if (!support->archs.count)
        return "As it is, it runs on no GPU.";
    return text_format(
        "It needs %s%s.%s", ranges_of(&support->archs),
        support->oldest_driver ? text_format(", and driver %s or later", support->oldest_driver)
                               : "",
        support->jit_archs.count
            ? text_format(" On %s it first compiles PTX.", ranges_of(&support->jit_archs))
            : "");
}

static json_t *parts_json(const struct assessment *assessment)
{
    json_t *parts = json_array();
    list_each (part, &assessment->parts) {
        const char *name = part->package ? part->package->name : part->label;
        const char *why =
            part->fitness.fit == GPU_FIT_RUNS ? NULL : part_words(part, assessment->machine);
        json_array_append_new(
            parts, JSON_OBJECT({"name", json_text(name)}, {"decides", json_boolean(part->decides)},
                               {"verdict", json_text(gpu_fit_name(part->fitness.fit))},
                               {"why", json_text(why)}));
    }
    return parts;
}

json_t *machines_json(const assessment_list *assessments)
{
    json_t *targets = json_array();
    list_each (assessment, assessments) {
        const struct machine *machine = assessment->machine;
        json_array_append_new(
            targets,
            JSON_OBJECT({"gpu", json_text(machine->gpu)}, {"arch", json_text(machine->arch)},
                        {"driver", json_text(text_or(machine->driver, machine->driver_cuda))},
                        {"verdict", json_text(gpu_fit_name(assessment->fit))},
                        {"packages", parts_json(assessment)}));
    }
    return targets;
}

json_t *support_json(const struct support *support)
{
    if (!support->has_gpu_code)
        return json_null();
    return JSON_OBJECT({"archs", json_texts(&support->archs)},
                       {"jit_archs", json_texts(&support->jit_archs)},
                       {"oldest_driver", json_text(support->oldest_driver)});
}
