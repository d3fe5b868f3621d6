/* The sentences of inspect's answer. */
#pragma once

#include "inspect/survey.h"
#include "render/document.h"

/* "812 B", "1.4 MB". */
const char *wording_size(uint64_t bytes);

/* The files, the gravest verdict first and then the largest: what a screen cuts off matters least.
 */
inventory_list wording_order(const struct survey *survey);

/* With its folder unless it starts with "lib": a name such as _C.so says nothing alone. */
const char *wording_file_name(const struct inventory *file);

/* The architectures of one kind of image in a file, as "80 86 90a"; NULL when there is none. */
const char *wording_architectures(const struct inventory *file, enum gpu_image_kind kind);

/* "12 SASS, 3 JIT, 1 nothing". */
const char *wording_outcomes(const struct outcomes *outcomes);
enum tone wording_tone(enum gpu_verdict verdict);

/* The first line. */
void wording_set_verdict(struct document *document, const struct survey *survey);
/* What the verdict rests on, and what to do about it. */
void wording_add_advice(struct section *section, const struct survey *survey);
