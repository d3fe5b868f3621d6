#include "fold/trails.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/pool.h"
#include "base/text.h"

static const enum found_by stage_rules[] = {
    [SEARCH_LD_LIBRARY_PATH] = FOUND_BY_LD_LIBRARY_PATH,
    [SEARCH_RPATH_OR_RUNPATH] = FOUND_BY_RUNPATH,
    [SEARCH_LD_SO_CACHE] = FOUND_BY_LD_SO_CACHE,
    [SEARCH_DEFAULT_PATH] = FOUND_BY_DEFAULT_PATH,
};

/* Adds a step for each of `starts`, followed by `end`. The reader keeps each string once, so
 * `source` and `end` can be told apart by address. */
static void extend(struct fold *fold, struct load *load, unsigned stage, const void *source,
                   const string_list *starts, const char *end)
{
    char key[80];
    snprintf(key, sizeof key, "%p %x %p %p", (void *)load->trail.items, stage, source,
             (const void *)end);
    search_step_list *longer = map_get(&fold->trails, key);
    if (!longer) {
        longer = NEW(search_step_list);
        list_each (step, &load->trail)
            list_push(longer, step);
        list_each (start, starts) {
            struct search_step *step = NEW(struct search_step);
            step->path = text_format("%s%s", start, end);
            step->rule = stage < ARRAY_COUNT(stage_rules) ? stage_rules[stage] : FOUND_BY_UNKNOWN;
            list_push(longer, step);
        }
        map_put(&fold->trails, text_copy(key), longer);
    }
    load->trail = *longer;
}

void trails_add_step(struct fold *fold, struct load *load, unsigned stage, const char *path)
{
    extend(fold, load, stage, path, &(string_list){.items = &path, .count = 1}, "");
}

static bool are_same_strings(const string_list *left, const string_list *right)
{
    list_each (item, left)
        if (left->count != right->count || item != right->items[item_index])
            return false;
    return true;
}

void trails_add_misses(struct fold *fold, struct load *load, const struct record *record)
{
    struct record_misses body;
    record_body(record, &body, sizeof body);
    char key[20];
    snprintf(key, sizeof key, "%" PRIx64, body.list);
    string_list *folders = map_get(&fold->folder_lists, key);
    if (record->strings.count && (!folders || !are_same_strings(&record->strings, folders))) {
        folders = NEW(string_list);
        *folders = record_strings_from(record, 0);
        map_put(&fold->folder_lists, text_copy(key), folders);
    }
    if (load && folders)
        extend(fold, load, body.stage, folders, folders, load->name);
}
