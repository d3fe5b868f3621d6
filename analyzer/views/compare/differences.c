#include "views/compare/differences.h"

#include "base/pool.h"
#include "base/text.h"
#include "output/json_values.h"

static const struct {
    const char *name; /* in JSON */
    const char *absent;
} kind_words[] = {
    [ASPECT_FINDING] = {"finding", "not found"},
    [ASPECT_FRAMEWORK] = {"framework", "not imported"},
    [ASPECT_CUDA_LIBRARY] = {"library", "not loaded"},
    [ASPECT_GPU] = {"gpu", "not seen"},
    [ASPECT_PYTHON] = {"python", "not imported"},
    [ASPECT_LIBRARY] = {"library", "not loaded"},
    [ASPECT_GPU_CODE] = {"gpu_code", "not loaded"},
    [ASPECT_ENDING] = {"ending", "not seen"},
    [ASPECT_SETTING] = {"setting", "not set"},
};

struct comparer {
    const struct profile *profiles[2];
    enum comparison comparison;
    difference_list found;
    struct map packages; /* those that have a difference already */
};

static enum weight weight_of(const struct comparer *comparer, const struct difference *difference)
{
    if (difference->kind == ASPECT_FINDING)
        return WEIGHT_FINDING;
    if (difference->kind == ASPECT_ENDING)
        return WEIGHT_ENDING;
    if (difference->kind == ASPECT_SETTING)
        return WEIGHT_SETTING;
    int lacking = difference->sides[0].present ? 1 : 0;
    if (difference->sides[lacking].present)
        return WEIGHT_CONFLICT;
    /* Of what is absent, only a failed load has a detail: the loader's error. */
    if (difference->sides[lacking].detail)
        return WEIGHT_FAILURE;
    bool ended_sooner = comparer->profiles[lacking]->signs_of_failure >
                        comparer->profiles[!lacking]->signs_of_failure;
    return ended_sooner ? WEIGHT_UNREACHED : WEIGHT_PRESENCE;
}

/* A new release of a package changes each of its libraries, which is one difference. */
static bool is_change_of_package(const struct aspect *first, const struct aspect *second)
{
    return first && second && first->package && text_equal(first->package, second->package) &&
           !text_equal(first->shown, second->shown);
}

static void add_difference(struct comparer *comparer, const struct aspect *first,
                           const struct aspect *second)
{
    const struct aspect *aspects[] = {first, second}, *either = first ? first : second;
    /* A process that is still running has no ending to compare. */
    if (either->kind == ASPECT_ENDING && !(first && second))
        return;
    bool is_package = is_change_of_package(first, second);
    if (is_package && !map_add(&comparer->packages, first->package))
        return;
    struct difference *difference = NEW(struct difference);
    for (int side = 0; side < 2; side++) {
        const struct aspect *aspect = aspects[side];
        const struct aspect *failure = profile_failure(comparer->profiles[side], either);
        if (aspect)
            difference->sides[side] =
                (struct difference_side){true, aspect->shown, is_package ? NULL : aspect->detail};
        else if (failure)
            difference->sides[side] = (struct difference_side){false, "failed", failure->shown};
        else
            difference->sides[side].shown = kind_words[either->kind].absent;
    }
    difference->kind = either->kind;
    difference->subject = is_package ? first->package : either->subject;
    difference->weight = weight_of(comparer, difference);
    list_push(&comparer->found, difference);
}

static bool are_alike(const struct comparer *comparer, const struct aspect *first,
                      const struct aspect *second)
{
    return text_equal(first->exact, second->exact) ||
           (comparer->comparison == COMPARE_PORTABLY &&
            text_equal(first->portable, second->portable));
}

static int compare_differences(const void *left, const void *right)
{
    const struct difference *first = left, *second = right;
    int order = (int)first->weight - (int)second->weight;
    return order ? order : (int)first->kind - (int)second->kind;
}

difference_list differences_between(const struct profile *first, const struct profile *second,
                                    enum comparison comparison)
{
    struct comparer comparer = {.profiles = {first, second}, .comparison = comparison};
    list_each (aspect, &first->aspects) {
        const struct aspect *other = map_get(&second->by_key, aspect->key);
        if (aspect->kind != ASPECT_FAILURE && (!other || !are_alike(&comparer, aspect, other)))
            add_difference(&comparer, aspect, other);
    }
    list_each (aspect, &second->aspects)
        if (aspect->kind != ASPECT_FAILURE && !map_has(&first->by_key, aspect->key))
            add_difference(&comparer, NULL, aspect);
    list_sort(&comparer.found, compare_differences);
    const struct difference *leading = list_first(&comparer.found);
    return leading && leading->weight != WEIGHT_SETTING ? comparer.found : (difference_list){0};
}

bool difference_is_one_sided(const struct difference *difference)
{
    return difference->weight == WEIGHT_PRESENCE || difference->weight == WEIGHT_UNREACHED;
}

const char *difference_gist(const struct difference *difference, int side)
{
    const struct difference_side *own = &difference->sides[side];
    bool looks_alike = text_equal(own->shown, difference->sides[!side].shown);
    if (!looks_alike || !own->detail)
        return own->shown;
    return text_starts_with(own->detail, own->shown)
               ? own->detail
               : text_format("%s (%s)", own->shown, own->detail);
}

static json_t *side_json(const struct difference_side *side)
{
    return JSON_OBJECT({"present", json_boolean(side->present)}, {"value", json_text(side->shown)},
                       {"detail", json_text(side->detail)});
}

json_t *differences_json(const difference_list *differences, const char *first, const char *second)
{
    json_t *rows = json_array();
    list_each (difference, differences)
        json_array_append_new(rows,
                              JSON_OBJECT({"kind", json_text(kind_words[difference->kind].name)},
                                          {"subject", json_text(difference->subject)},
                                          {first, side_json(&difference->sides[0])},
                                          {second, side_json(&difference->sides[1])}));
    return rows;
}
