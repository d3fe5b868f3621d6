/* Which errors a run got past: those of probes, and those that it showed and then dealt with. */
#pragma once

#include "blame/ending.h"

/* The Python that the user meant to run: the command itself, or else the last that a shell or the
 * like started. NULL when there is none. */
const struct python *program_of(const struct trace *trace);

/* Both are false for NULL. A probe is a line of code that was started only to see if it works. */
bool python_is_command(const struct trace *trace, const struct python *python);
bool python_is_probe(const struct trace *trace, const struct python *python);

/* What the run's uncaught errors and its status leave for the errors that it only showed. */
enum sequel {
    SEQUEL_UNCLEAR,
    SEQUEL_WENT_ON,     /* it ended well, or of something else */
    SEQUEL_UNACCOUNTED, /* it failed, and nothing says why */
};

/* Adds the shown errors that were not dealt with, and notes the last of those that were. */
void ending_add_shown(const struct trace *trace, struct ending *ending, enum sequel sequel);
