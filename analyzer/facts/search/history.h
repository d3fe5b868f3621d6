/* All that a process loaded, with what it inherited through fork. */
#pragma once

#include "facts/search/image.h"

struct history {
    struct search_model *model;
    struct process *process;
    struct image_settings settings;
    bool has_path_option; /* run by `ld.so --library-path`, which then ignores LD_LIBRARY_PATH */
    load_list loads;
    size_t inherited; /* how many of them */
    const char *key;  /* equal for processes that loaded the same in the same way */
};

struct history history_of(struct search_model *model, struct process *process);

/* Adds a load's file to the image, as it was seen to load. */
struct object *history_add_load(struct image *image, struct load *load);

/* The object at a load's `requested_by`; NULL when that is unknown. */
struct object *history_requester(struct image *image, const struct load *load);

/* Sets `recovered` on the process's failed loads. */
void history_mark_recoveries(const struct history *history);
