/* The order and the phrases that inspect's summary and tables share. */
#pragma once

#include "facts/gpu_code/survey.h"
#include "output/document.h"

/* "812 B", "1.4 MB". */
const char *wording_size(uint64_t bytes);

/* The files, the gravest verdict first and then the largest: what a screen cuts off matters least.
 */
code_inventory_list wording_order(const struct survey *survey);

/* Those that an answer for them all rests on, in the same order: the libraries that a framework
 * cannot do without, or with none of those, all that have functions. */
code_inventory_list wording_deciders(const struct survey *survey);

/* With its folder unless it starts with "lib": a name such as _C.so says nothing alone. */
const char *wording_file_name(const struct code_inventory *file);

string_list wording_image_names(const struct code_inventory *file, enum gpu_image_kind kind);
/* The architectures of one kind of image in a file, as "80 86 90a"; NULL when there is none. */
const char *wording_architectures(const struct code_inventory *file, enum gpu_image_kind kind);

/* "12 SASS, 3 JIT, 1 nothing". */
const char *wording_outcomes(const struct outcomes *outcomes);
enum tone wording_tone(enum gpu_fit fit);
