#include "base/text.h"
#include "knowledge/image.h"
#include "output/json_values.h"
#include "views/inspect/present.h"
#include "views/inspect/wording.h"

static json_t *images_json(const struct code_inventory *file)
{
    json_t *images = json_object();
    list_each (tally, &file->tallies)
        json_object_set_new(images, gpu_image_name(tally->image),
                            json_integer((json_int_t)tally->count));
    return images;
}

static json_t *outcomes_json(const struct outcomes *outcomes)
{
    json_t *counts = json_object();
    for (enum gpu_verdict verdict = GPU_VERDICT_SASS; verdict <= GPU_VERDICT_NONE; verdict++)
        json_object_set_new(counts, gpu_verdict_name(verdict),
                            json_integer((json_int_t)outcomes->fatbins[verdict]));
    return counts;
}

static json_t *file_json(const struct code_inventory *file, bool has_target)
{
    const struct outcomes *outcomes = &file->fitness.outcomes;
    const char *verdict = has_target ? gpu_verdict_name(file->fitness.verdict) : NULL;
    return JSON_OBJECT({"path", json_text(file->binary.path)}, {"images", images_json(file)},
                       {"fatbins", json_integer((json_int_t)file->fatbin_count)},
                       {"verdict", json_text(verdict)},
                       {"counts", has_target ? outcomes_json(outcomes) : json_null()},
                       {"jit_needs_cuda", json_text(outcomes_cuda_needed(outcomes))});
}

json_t *survey_json(const struct survey *survey)
{
    const struct machine *target = survey->machine;
    code_inventory_list deciders = wording_deciders(survey);
    const char *verdict =
        target && deciders.count ? gpu_fit_name(deciders.items[0]->fitness.fit) : NULL;
    const char *driver = target && !target->driver_assumed ? target->driver_cuda : NULL;
    json_t *files = json_array(), *problems = json_array();
    list_each (file, &survey->files)
        json_array_append_new(files, file_json(file, target != NULL));
    list_each (problem, &survey->problems)
        json_array_append_new(problems, JSON_OBJECT({"path", json_text(problem->path)},
                                                    {"error", json_text(problem->cause)}));
    json_t *extracted =
        survey->extracted_to ? json_integer((json_int_t)survey->extracted_count) : json_null();
    return JSON_OBJECT({"schema", json_integer(JSON_SCHEMA)},
                       {"gpu", json_text(target ? target->arch : NULL)},
                       {"driver", json_text(driver)}, {"verdict", json_text(verdict)},
                       {"files", files}, {"problems", problems}, {"extracted", extracted});
}
