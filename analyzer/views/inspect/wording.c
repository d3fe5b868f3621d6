#include "views/inspect/wording.h"

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "knowledge/image.h"

const char *wording_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < ARRAY_COUNT(units); unit++)
        size /= 1000;
    return text_format("%.*f %s", unit > 0, size, units[unit]);
}

enum rank {
    RANK_DECIDING,
    RANK_OTHER,
    RANK_PLACEHOLDERS,
    RANK_EMPTY,
};

static enum rank rank(const struct code_inventory *file)
{
    if (!file->has_functions)
        return file->tallies.count ? RANK_PLACEHOLDERS : RANK_EMPTY;
    return library_decides_gpu_support(file->binary.path) ? RANK_DECIDING : RANK_OTHER;
}

static int compare_importance(const void *left_file, const void *right_file)
{
    const struct code_inventory *left = left_file, *right = right_file;
    if (rank(left) != rank(right))
        return rank(left) < rank(right) ? -1 : 1;
    if (left->fitness.fit != right->fitness.fit)
        return left->fitness.fit > right->fitness.fit ? -1 : 1;
    bool left_leads = library_framework(left->binary.path);
    if (left_leads != (library_framework(right->binary.path) != NULL))
        return left_leads ? -1 : 1;
    return (left->stored_size < right->stored_size) - (left->stored_size > right->stored_size);
}

code_inventory_list wording_order(const struct survey *survey)
{
    code_inventory_list files = {0};
    list_each (file, &survey->files)
        list_push(&files, file);
    list_sort(&files, compare_importance);
    return files;
}

code_inventory_list wording_deciders(const struct survey *survey)
{
    code_inventory_list files = wording_order(survey), deciders = {0};
    list_each (file, &files)
        if (rank(file) == rank(files.items[0]) && rank(file) != RANK_EMPTY)
            list_push(&deciders, file);
    return deciders;
}

const char *wording_file_name(const struct code_inventory *file)
{
    const char *name = path_name(file->binary.path);
    return text_starts_with(name, "lib")
               ? name
               : path_join(path_name(path_parent(file->binary.path)), name);
}

string_list wording_image_names(const struct code_inventory *file, enum gpu_image_kind kind)
{
    string_list names = {0};
    list_each (tally, &file->tallies)
        if (tally->image.kind == kind)
            list_push(&names, gpu_image_name(tally->image));
    return names;
}

const char *wording_architectures(const struct code_inventory *file, enum gpu_image_kind kind)
{
    string_list names = wording_image_names(file, kind), numbers = {0};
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

enum tone wording_tone(enum gpu_fit fit)
{
    return fit == GPU_FIT_RUNS ? TONE_GOOD : fit == GPU_FIT_JIT ? TONE_WARNING : TONE_BAD;
}
