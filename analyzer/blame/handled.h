/* Which errors a run got past: those of probes, and those that it showed and then dealt with. */
#pragma once

#include "trace/trace.h"

/* The Python that the user meant to run: the command itself, or else the last that a shell or the
 * like started. NULL when there is none. */
const struct python *program_of(const struct trace *trace);

/* Both are false for NULL. A probe is a line of code that was started only to see if it works. */
bool python_is_command(const struct trace *trace, const struct python *python);
bool python_is_probe(const struct trace *trace, const struct python *python);

/* It missed a module that was found later on, as after a notebook's %pip install. */
bool shown_is_cured(const struct python *python, const struct python_exception *shown);

/* It never left the package that caught it, or that package's plug-ins. */
bool shown_stayed_in_one_package(const struct python_exception *shown);

/* `went_on` says that the run ended well, or of something else. */
bool shown_is_handled(const struct trace *trace, const struct python *python,
                      const struct python_exception *shown, bool went_on);

/* A framework logs that a backend is not there, and goes on with the others. */
bool shown_is_frameworks_probe(const struct python_exception *shown);
