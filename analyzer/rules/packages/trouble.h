/* What the rules about packages share. Any error passes through packages, so they count only the
 * ones that are about loading code. */
#pragma once

#include "knowledge/python_packages.h"
#include "rules/rule.h"

/* An error arose in the package, or at that location, while it was imported or sought a library. */
bool failed_to_load(const struct trace *trace, const struct package *package, const char *location);

/* The error of an import that missed any of these whole names; or NULL. */
const struct run_error *error_missing(const struct trace *trace, string_list names);

/* The fault is that this release of a package is there, and not another. */
void finding_concerns_release(struct finding *finding, const struct package *package);
/* Adds the faults that would go if `other` stood where `package` does. */
void finding_concerns_dependents(struct finding *finding, const struct package *package,
                                 const struct package *other);

/* Where the package is known to be a lesser build, the fix is the full one; else `otherwise`. */
void fix_lesser_build(struct fix *fix, const struct package *package, const char *otherwise);
/* Stops Python finding a package outside its environment. Fills in `how` too. */
void fix_stray_package(struct finding *finding, const struct import *stray);
