/* Chooses the changes of search path that are worth trying on a failure. */
#pragma once

#include "facts/search/symbols.h"
#include "facts/search/trial.h"

/* Dropping what brought a wrong copy, if that resolves it; else each addition that does. */
replay_list remedies_for(const struct trial_subject *subject, const struct image *image,
                         const link_fault_list *faults, const unmet_need_list *needs);

/* The change that makes `wanted` load in place of an object, with all else still loading. */
struct replay *remedies_prefer(const struct history *history, const struct object *object,
                               const char *wanted);
