/* Works out why a request failed by making it again in the model. */
#pragma once

#include "facts/search/history.h"
#include "facts/search/symbols.h"

/* The image is as it was before the load, and is left so. */
struct load_diagnosis *failure_of_dlopen(const struct history *history, struct image *image,
                                         const struct load *load);

/* For a request that was made in the model alone, and whose objects the image still holds. */
struct load_diagnosis *failure_of_linking(const struct history *history, struct image *image,
                                          const struct load *load, struct linking linking,
                                          const unmet_need_list *needs);

/* These two give NULL when the model finds nothing wrong. */
struct load_diagnosis *failure_of_startup(const struct history *history);
/* For a process that may have died calling a function that no library has. */
struct load_diagnosis *failure_of_call(const struct history *history, struct image *image);
