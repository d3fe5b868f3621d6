/* Writes what the model loaded into the trace, as processes that never ran: one for Python's start,
 * and a fork of it for each package that is worth a word. */
#pragma once

#include "facts/examine/attempts.h"

/* For all that the image holds. */
struct scene *scene_of_start(struct image *image, const struct environment *environment);
/* For what is loaded from now until scene_close. */
struct scene *scene_after(struct scene *parent);
void scene_close(struct scene *scene, const struct holding *holding, const attempt_list *attempts);

/* Both also record the scenes before it, and none twice. */
void scene_record(struct scene *scene);
/* The attempt's objects must still be in the image. */
void scene_record_failure(struct scene *scene, const struct attempt *attempt);
