#include "inspect/wording.h"

#include "base/path.h"
#include "base/text.h"
#include "cuda/image.h"
#include "render/phrases.h"

enum {
    NAMES_IN_A_SENTENCE = 12
};

const char *wording_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < ARRAY_COUNT(units); unit++)
        size /= 1000;
    return text_format("%.*f %s", unit > 0, size, units[unit]);
}

static const enum gpu_verdict gravest_first[] = {GPU_VERDICT_PTX_TOO_NEW, GPU_VERDICT_NONE,
                                                 GPU_VERDICT_JIT, GPU_VERDICT_SASS};

static size_t rank(const struct inventory *file)
{
    size_t place = 0;
    while (gravest_first[place] != outcomes_verdict(&file->outcomes))
        place++;
    return file->has_functions ? place : ARRAY_COUNT(gravest_first);
}

static int compare_importance(const void *left_file, const void *right_file)
{
    const struct inventory *left = left_file, *right = right_file;
    if (rank(left) != rank(right))
        return rank(left) < rank(right) ? -1 : 1;
    return (left->stored_size < right->stored_size) - (left->stored_size > right->stored_size);
}

inventory_list wording_order(const struct survey *survey)
{
    inventory_list files = {0};
    list_each (file, &survey->files)
        list_push(&files, file);
    list_sort(&files, compare_importance);
    return files;
}

const char *wording_file_name(const struct inventory *file)
{
    const char *name = path_name(file->path);
    return text_starts_with(name, "lib") ? name
                                         : path_join(path_name(path_parent(file->path)), name);
}

static string_list image_names(const struct inventory *file, enum gpu_image_kind kind)
{
    string_list names = {0};
    list_each (tally, &file->tallies)
        if (tally->image.kind == kind)
            list_push(&names, gpu_image_name(tally->image));
    return names;
}

const char *wording_architectures(const struct inventory *file, enum gpu_image_kind kind)
{
    string_list names = image_names(file, kind), numbers = {0};
    list_each (name, &names)
        list_push(&numbers, text_after(name, "_"));
    return numbers.count ? text_join(&numbers, " ") : NULL;
}

const char *wording_outcomes(const struct outcomes *outcomes)
{
    static const char *const words[] = {
        [GPU_VERDICT_SASS] = "SASS",
        [GPU_VERDICT_JIT] = "JIT",
        [GPU_VERDICT_PTX_TOO_NEW] = "PTX too new",
        [GPU_VERDICT_NONE] = "no code",
    };
    string_list parts = {0};
    for (size_t verdict = 0; verdict < ARRAY_COUNT(words); verdict++)
        if (outcomes->fatbins[verdict] > 0)
            list_push(&parts, text_format("%zu %s", outcomes->fatbins[verdict], words[verdict]));
    return text_join(&parts, ", ");
}

enum tone wording_tone(enum gpu_verdict verdict)
{
    return verdict == GPU_VERDICT_SASS  ? TONE_GOOD
           : verdict == GPU_VERDICT_JIT ? TONE_WARNING
                                        : TONE_BAD;
}

/* The files that hold GPU code, taken together. */
struct totals {
    inventory_list holders;
    string_list names_by_verdict[GPU_VERDICT_NONE + 1];
    struct outcomes outcomes;
    size_t images_by_kind[GPU_IMAGE_LTO + 1];
};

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
        list_push(&totals.names_by_verdict[outcomes_verdict(&file->outcomes)],
                  files.count > 1 ? wording_file_name(file) : path_name(file->path));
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
        string_list names = image_names(file, entry->kind);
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
    array_each (verdict, gravest_first) {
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
    document_set_verdict(document, tone, "on sm_%u%s, %s.", target->sm, driver,
                         text_join(&clauses, "; "));
}

void wording_set_verdict(struct document *document, const struct survey *survey)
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

void wording_add_advice(struct section *section, const struct survey *survey)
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
