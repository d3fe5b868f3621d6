#include "views/inspect/summary.h"

#include "base/path.h"
#include "base/text.h"
#include "views/inspect/wording.h"
#include "words/phrases.h"

enum {
    NAMES_IN_A_SENTENCE = 12,
    NAMES_OF_OTHERS = 3,
};

/* The files that hold GPU code, taken together. */
struct totals {
    code_inventory_list holders;
    string_list names_by_fit[GPU_FIT_OTHER_HOST + 1]; /* of those that decide */
    const struct fitness *first_by_fit[GPU_FIT_OTHER_HOST + 1];
    string_list failing_others;
    struct outcomes outcomes;
    size_t images_by_kind[GPU_IMAGE_LTO + 1];
};

static struct totals totals_of(const struct survey *survey)
{
    struct totals totals = {0};
    code_inventory_list files = wording_order(survey);
    size_t decider_count = wording_deciders(survey).count;
    list_each (file, &files) {
        if (file->tallies.count == 0)
            continue;
        list_push(&totals.holders, file);
        list_each (tally, &file->tallies)
            totals.images_by_kind[tally->image.kind] += tally->count;
        const char *name = files.count > 1 ? wording_file_name(file) : path_name(file->binary.path);
        enum gpu_fit fit = file->fitness.fit;
        if (file_index < decider_count) {
            if (!totals.first_by_fit[fit])
                totals.first_by_fit[fit] = &file->fitness;
            list_push(&totals.names_by_fit[fit], name);
            outcomes_add(&totals.outcomes, &file->fitness.outcomes);
        } else if (file->has_functions && fit > GPU_FIT_JIT) {
            list_push(&totals.failing_others, name);
        }
    }
    return totals;
}

static const char *what_file_holds(const struct code_inventory *file)
{
    static const struct {
        enum gpu_image_kind kind;
        const char *word;
    } kinds[] = {{GPU_IMAGE_SASS, "SASS"}, {GPU_IMAGE_PTX, "PTX"}, {GPU_IMAGE_LTO, "LTO IR"}};
    string_list parts = {0};
    array_each (entry, kinds) {
        string_list names = wording_image_names(file, entry->kind);
        if (names.count > 0)
            list_push(&parts, text_format("%s for %s", entry->word,
                                          phrase_list(&names, NAMES_IN_A_SENTENCE)));
        else if (entry->kind != GPU_IMAGE_LTO)
            list_push(&parts, text_format("no %s", entry->word));
    }
    return text_format("%s holds %s.", path_name(file->binary.path), text_join(&parts, "; "));
}

/* What one file or several would do. */
static const char *prediction(const struct fitness *fitness, const struct machine *machine)
{
    switch (fitness->fit) {
    case GPU_FIT_RUNS:
        return "would run SASS, with no JIT";
    case GPU_FIT_JIT:
        return "would need JIT compilation from PTX";
    case GPU_FIT_NO_CODE:
        return "would have no code to run";
    case GPU_FIT_PTX_TOO_NEW:
        return "would need PTX that is too new for the driver";
    case GPU_FIT_PACKED_TOO_NEW:
        return "would be compressed in a way that is too new for the driver";
    case GPU_FIT_RUNTIME_TOO_NEW:
        return text_format("would need a driver for a later major version, CUDA %d",
                           fitness->cuda_major);
    default:
        return text_format("would not load on its %s CPU", machine->host);
    }
}

static void set_prediction(struct document *document, const struct machine *machine,
                           const struct totals *totals)
{
    string_list clauses = {0};
    enum tone tone = TONE_GOOD;
    for (int fit = GPU_FIT_OTHER_HOST; fit >= GPU_FIT_RUNS; fit--) {
        const string_list *names = &totals->names_by_fit[fit];
        if (names->count == 0)
            continue;
        if (clauses.count == 0)
            tone = wording_tone((enum gpu_fit)fit);
        bool is_counted = fit == GPU_FIT_RUNS && names->count > 1 && clauses.count > 0;
        const char *subject =
            is_counted ? phrase_count(names->count, "file") : phrase_list(names, 1);
        list_push(&clauses,
                  text_format("%s %s", subject, prediction(totals->first_by_fit[fit], machine)));
    }
    document_set_verdict(document, tone, "on %s, %s.",
                         machine->driver_assumed ? machine->gpu : machine_label(machine),
                         text_join(&clauses, "; "));
}

void summary_set_verdict(struct document *document, const struct survey *survey)
{
    struct totals totals = totals_of(survey);
    if (totals.holders.count == 0 && survey->files_read == 1 && survey->files.count == 1)
        document_set_verdict(document, TONE_PLAIN, "no GPU code found in %s.",
                             path_name(survey->files.items[0]->binary.path));
    else if (totals.holders.count == 0)
        document_set_verdict(document, TONE_PLAIN, "no GPU code found in %s%s.",
                             phrase_count(survey->files_read, "file"),
                             survey->problems.count > 0 ? ", but not everything could be read"
                                                        : "");
    else if (survey->machine)
        set_prediction(document, survey->machine, &totals);
    else if (totals.holders.count == 1)
        document_set_verdict(document, TONE_PLAIN, "%s", what_file_holds(totals.holders.items[0]));
    else
        document_set_verdict(document, TONE_PLAIN, "%zu files hold GPU code: %zu SASS and %s.",
                             totals.holders.count, totals.images_by_kind[GPU_IMAGE_SASS],
                             phrase_count(totals.images_by_kind[GPU_IMAGE_PTX], "PTX image"));
}

static void add_prediction_advice(struct section *section, const struct machine *machine,
                                  const struct totals *totals)
{
    const struct outcomes *outcomes = &totals->outcomes;
    const char *needed = outcomes_cuda_needed(outcomes);
    if (machine_why_impossible(machine))
        section_add_row(section, "In fact", "%s.", machine_why_impossible(machine));
    for (int fit = GPU_FIT_RUNTIME_TOO_NEW; fit >= GPU_FIT_PACKED_TOO_NEW; fit--)
        if (totals->first_by_fit[fit])
            section_add_row(section, "Driver", "%s %s.", totals->names_by_fit[fit].items[0],
                            fitness_words(totals->first_by_fit[fit], machine));
    section_add_row(section, "Fatbins", "%s. This is predicted from the images, not observed.",
                    wording_outcomes(outcomes));
    if (totals->first_by_fit[GPU_FIT_PTX_TOO_NEW])
        section_add_row(section, "Too new",
                        "Using that PTX fails with error 222, \"unsupported toolchain\". It takes "
                        "a driver for CUDA %s or later, or a build with SASS for %s.",
                        needed, machine->arch);
    else if (totals->first_by_fit[GPU_FIT_JIT])
        section_add_row(section, "JIT", "The first use is slow, until the driver has cached it.%s",
                        needed ? text_format(" It takes a driver for CUDA %s or later.", needed)
                               : "");
    if (totals->first_by_fit[GPU_FIT_NO_CODE])
        section_add_row(section, "No code",
                        "Using such a fatbin fails with error 209, \"no kernel image is "
                        "available\". That is harmless where it is meant only for other GPUs.");
    else if (outcomes->fatbins[GPU_VERDICT_NONE] > 0)
        section_add_row(section, "No code",
                        "Libraries often hold fatbins meant only for other GPUs. One fails only "
                        "if it is used; a traced run shows that.");
    if (totals->failing_others.count > 0)
        section_add_row(section, "Apart",
                        "%s would not run there, which matters only to programs that use %s.",
                        phrase_list(&totals->failing_others, NAMES_OF_OTHERS),
                        totals->failing_others.count > 1 ? "them" : "it");
}

void summary_add_advice(struct section *section, const struct survey *survey)
{
    struct totals totals = totals_of(survey);
    if (totals.holders.count == 0)
        section_add_paragraph(section, "Code that a program makes at run time, or keeps in a form "
                                       "of its own, is not seen here. A traced run shows it.");
    size_t lto_count = totals.images_by_kind[GPU_IMAGE_LTO];
    if (survey->machine && totals.holders.count > 0)
        add_prediction_advice(section, survey->machine, &totals);
    if (lto_count > 0 && (survey->machine || survey->extracted_to))
        section_add_row(section, "LTO IR", "%s left out: only NVIDIA's linker can use those.",
                        phrase_count(lto_count, "image"));
    if (survey->packed_count > 0)
        section_add_row(section, "Not opened", "%s (.whl, .conda, .tar.bz2). Unpack them first.",
                        phrase_count(survey->packed_count, "package"));
    if (survey->extracted_to)
        section_add_row(section, "Extracted", "%s into %s",
                        phrase_count(survey->extracted_count, "image"), survey->extracted_to);
}
