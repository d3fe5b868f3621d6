/* Writes images out as files. */
#pragma once

#include "facts/gpu_code/survey.h"

/* Writes the survey's SASS and PTX as FILE.N.IMAGE.cubin and FILE.N.IMAGE.ptx. An image that cannot
 * be unpacked becomes a problem of the survey. Dies rather than replace a file. */
void extract_images(struct survey *survey, const char *folder);
