#include "views/inspect/summary.h"

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "views/inspect/wording.h"
#include "words/phrases.h"

enum {
    NAMES_IN_A_SENTENCE = 12
};

/* The files that hold GPU code, taken together. */
struct totals {
    inventory_list holders;
    string_list names_by_verdict[GPU_VERDICT_NONE + 1];
    struct outcomes outcomes;
    size_t images_by_kind[GPU_IMAGE_LTO + 1];
    string_list built_after_driver; /* names of files from a later major version of CUDA */
};

/* PTX is the one image whose header tells which CUDA made it. */
static bool was_built_after_driver(const struct inventory *file, const struct gpu_target *target)
{
    if (!target || !target->driver_cuda)
        return false;
    list_each (tally, &file->tallies) {
        const char *cuda = ptx_isa_cuda_version(tally->image.isa_major, tally->image.isa_minor);
        if (version_part(cuda, 0) > version_part(target->driver_cuda, 0))
            return true;
    }
    return false;
}

static struct totals totals_of(const struct survey *survey)
{
    struct totals totals = {0};
    inventory_list files = wording_order(survey);
    list_each (file, &files) {
        if (file->tallies.count == 0)
            continue;
        list_push(&totals.holders, file);
        list_each (tally, &file->tallies)
            totals.images_by_kind[tally->image.kind] += tally->count;
        /* Beside real code, a placeholder that suits no GPU would be a false alarm. */
        if (!file->has_functions && files.items[0]->has_functions)
            continue;
        const char *name = files.count > 1 ? wording_file_name(file) : path_name(file->path);
        enum gpu_verdict verdict = outcomes_verdict(&file->outcomes);
        list_push(&totals.names_by_verdict[verdict], name);
        if (verdict == GPU_VERDICT_SASS && was_built_after_driver(file, survey->target))
            list_push(&totals.built_after_driver, name);
        outcomes_add(&totals.outcomes, &file->outcomes);
    }
    return totals;
}

static const char *what_file_holds(const struct inventory *file)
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
    return text_format("%s holds %s.", path_name(file->path), text_join(&parts, "; "));
}

/* What `subject`, one file or several, would do. */
static const char *prediction(enum gpu_verdict verdict, const char *subject)
{
    switch (verdict) {
    case GPU_VERDICT_SASS:
        return text_format("%s would run SASS, with no JIT", subject);
    case GPU_VERDICT_JIT:
        return text_format("%s would need JIT compilation from PTX", subject);
    case GPU_VERDICT_PTX_TOO_NEW:
        return text_format("%s would need PTX that is too new for the driver", subject);
    default:
        return text_format("%s would have no code to run", subject);
    }
}

static void set_prediction(struct document *document, const struct gpu_target *target,
                           const struct totals *totals)
{
    string_list clauses = {0};
    enum tone tone = TONE_GOOD;
    array_each (verdict, verdicts_gravest_first) {
        const string_list *names = &totals->names_by_verdict[*verdict];
        if (names->count == 0)
            continue;
        if (clauses.count == 0)
            tone = wording_tone(*verdict);
        bool is_counted = *verdict == GPU_VERDICT_SASS && names->count > 1;
        const char *subject =
            is_counted ? phrase_count(names->count, "file") : phrase_list(names, 1);
        list_push(&clauses, prediction(*verdict, subject));
    }
    const char *driver =
        target->driver_cuda ? text_format(" with a driver for CUDA %s", target->driver_cuda) : "";
    const char *caveat = "";
    if (totals->built_after_driver.count > 0) {
        caveat = text_format(" But %s came from a later major version of CUDA, whose runtime does "
                             "not start on this driver.",
                             phrase_list(&totals->built_after_driver, 1));
        tone = TONE_BAD;
    }
    document_set_verdict(document, tone, "on sm_%u%s, %s.%s", target->sm, driver,
                         text_join(&clauses, "; "), caveat);
}

void summary_set_verdict(struct document *document, const struct survey *survey)
{
    struct totals totals = totals_of(survey);
    if (totals.holders.count == 0 && survey->files_read == 1 && survey->files.count == 1)
        document_set_verdict(document, TONE_PLAIN, "no GPU code found in %s.",
                             path_name(survey->files.items[0]->path));
    else if (totals.holders.count == 0)
        document_set_verdict(document, TONE_PLAIN, "no GPU code found in %s%s.",
                             phrase_count(survey->files_read, "file"),
                             survey->problems.count > 0 ? ", but not everything could be read"
                                                        : "");
    else if (survey->target)
        set_prediction(document, survey->target, &totals);
    else if (totals.holders.count == 1)
        document_set_verdict(document, TONE_PLAIN, "%s", what_file_holds(totals.holders.items[0]));
    else
        document_set_verdict(document, TONE_PLAIN, "%zu files hold GPU code: %zu SASS and %s.",
                             totals.holders.count, totals.images_by_kind[GPU_IMAGE_SASS],
                             phrase_count(totals.images_by_kind[GPU_IMAGE_PTX], "PTX image"));
}

static void add_prediction_advice(struct section *section, const struct gpu_target *target,
                                  const struct totals *totals)
{
    const struct outcomes *outcomes = &totals->outcomes;
    const char *needed = outcomes_cuda_needed(outcomes);
    section_add_row(section, "Fatbins", "%s. This is predicted from the images, not observed.",
                    wording_outcomes(outcomes));
    if (outcomes->fatbins[GPU_VERDICT_PTX_TOO_NEW] > 0)
        section_add_row(section, "Too new",
                        "Using that PTX fails with error 222, \"unsupported toolchain\". It takes "
                        "a driver for CUDA %s or later, or a build with SASS for sm_%u.",
                        needed, target->sm);
    else if (outcomes->fatbins[GPU_VERDICT_JIT] > 0)
        section_add_row(section, "JIT", "The first use is slow, until the driver has cached it.%s",
                        needed ? text_format(" It takes a driver for CUDA %s or later.", needed)
                               : "");
    if (totals->names_by_verdict[GPU_VERDICT_NONE].count > 0)
        section_add_row(section, "No code",
                        "Using such a fatbin fails with error 209, \"no kernel image is "
                        "available\". That is harmless where it is meant only for other GPUs.");
    else if (outcomes->fatbins[GPU_VERDICT_NONE] > 0)
        section_add_row(section, "No code",
                        "Libraries often hold fatbins meant only for other GPUs. One fails only "
                        "if it is used; a traced run shows that.");
}

void summary_add_advice(struct section *section, const struct survey *survey)
{
    struct totals totals = totals_of(survey);
    if (totals.holders.count == 0)
        section_add_paragraph(section, "Code that a program makes at run time, or keeps in a form "
                                       "of its own, is not seen here. A traced run shows it.");
    size_t lto_count = totals.images_by_kind[GPU_IMAGE_LTO];
    if (survey->target && totals.holders.count > 0)
        add_prediction_advice(section, survey->target, &totals);
    if (lto_count > 0 && (survey->target || survey->extracted_to))
        section_add_row(section, "LTO IR", "%s left out: only NVIDIA's linker can use those.",
                        phrase_count(lto_count, "image"));
    if (survey->packed_count > 0)
        section_add_row(section, "Not opened", "%s (.whl, .conda, .tar.bz2). Unpack them first.",
                        phrase_count(survey->packed_count, "package"));
    if (survey->extracted_to)
        section_add_row(section, "Extracted", "%s into %s",
                        phrase_count(survey->extracted_count, "image"), survey->extracted_to);
}
