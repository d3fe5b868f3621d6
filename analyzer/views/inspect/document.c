#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/image.h"
#include "views/inspect/present.h"
#include "views/inspect/summary.h"
#include "views/inspect/wording.h"
#include "words/phrases.h"

enum {
    PROBLEMS_SHOWN_FIRST = 5,
};

static const char *image_note(struct gpu_image image)
{
    string_list notes = {0};
    if (image.variant == GPU_VARIANT_EXACT)
        list_push(&notes, text_format("sm_%u only", image.sm));
    if (image.variant == GPU_VARIANT_FAMILY)
        list_push(&notes, text_format("the family of sm_%u only", image.sm));
    const char *cuda = ptx_isa_cuda_version(image.isa_major, image.isa_minor);
    if (cuda)
        list_push(&notes, text_format("PTX ISA %u.%u, from CUDA %s", image.isa_major,
                                      image.isa_minor, cuda));
    return text_join(&notes, "; ");
}

static void add_images(struct document *document, const struct code_inventory *file)
{
    const char *title =
        text_format("%s: %s", file->binary.path, phrase_count(file->fatbin_count, "fatbin"));
    bool is_bare = file->kind == GPU_FILE_CUBIN || file->kind == GPU_FILE_PTX;
    struct section *section = document_add_section(document, is_bare ? file->binary.path : title);
    struct table *table = section_add_table(section, "IMAGE", "COUNT", "STORED", "NOTE", NULL);
    list_each (tally, &file->tallies)
        table_add_row(table, gpu_image_name(tally->image), text_format("%zu", tally->count),
                      wording_size(tally->stored_size), image_note(tally->image));
}

static const char *common_folder(const code_inventory_list *files)
{
    const char *folder = path_parent(files->items[0]->binary.path);
    list_each (file, files)
        while (!path_is_inside(file->binary.path, folder) &&
               !text_equal(folder, path_parent(folder)))
            folder = path_parent(folder);
    return folder;
}

static void add_files(struct document *document, const struct survey *survey, bool verbose)
{
    code_inventory_list files = wording_order(survey);
    const char *folder = common_folder(&files);
    struct section *section = document_add_section(document, text_format("In %s", folder));
    section->priority = PRIORITY_NORMAL;
    /* Without a target, the last header ends the list early. */
    const char *on_target =
        survey->machine ? text_format("FATBINS ON %s", survey->machine->arch) : NULL;
    struct table *table = section_add_table(section, "FILE", "SASS", "PTX", on_target, NULL);
    list_each (file, &files) {
        struct table_row *row = table_add_row(
            table, verbose ? path_relative(file->binary.path, folder) : wording_file_name(file),
            text_or(wording_architectures(file, GPU_IMAGE_SASS), "-"),
            text_or(wording_architectures(file, GPU_IMAGE_PTX), "-"),
            file->has_functions ? wording_outcomes(&file->fitness.outcomes) : "placeholders only");
        if (file->has_functions && file->fitness.fit != GPU_FIT_RUNS)
            row->tone = wording_tone(file->fitness.fit);
    }
}

static void add_problems(struct document *document, const struct survey *survey,
                         enum output_format format)
{
    struct section *section = document_add_section(document, "Not read in full");
    section->tone = TONE_WARNING;
    list_each (problem, &survey->problems) {
        /* Failures went to stderr, which is most likely the same terminal. */
        if (problem->is_failure && format == FORMAT_TEXT)
            continue;
        section->priority = problem_index < PROBLEMS_SHOWN_FIRST ? PRIORITY_HIGH : PRIORITY_LOW;
        section_add_paragraph(section, "%s: %s", problem->path, problem->cause);
    }
}

struct document *survey_document(const struct survey *survey, const struct output_options *options)
{
    struct document *document = NEW(struct document);
    document->line_limit = SCREEN_LINES;
    summary_set_verdict(document, survey);
    summary_add_advice(document_add_section(document, NULL), survey);
    add_problems(document, survey, options->format);
    if (survey->files.count > 1)
        add_files(document, survey, options->verbose);
    if (survey->files.count == 1 || options->verbose)
        list_each (file, &survey->files)
            add_images(document, file);
    return document;
}
