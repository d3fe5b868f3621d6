/* What the errors of a run say of a package. Any error passes through packages, so these count only
 * the ones that are about loading code. */
#pragma once

#include "graph/errors.h"
#include "graph/needs.h"
#include "rules/rule.h"

/* The errors of a run that they troubled, less those of an installer's throwaway Python. */
run_error_list errors_of_program(const struct trace *trace);

/* The file that raised it, or that asked a module for what it lacks. */
const char *error_source(const struct trace *trace, const struct run_error *error);

/* An error arose in the package, or at that location, while it was imported or sought a library. */
bool failed_to_load(const struct trace *trace, const struct package *package, const char *location);

/* The error of an import that missed any of these whole names; or NULL. */
const struct run_error *error_missing(const struct trace *trace, const string_list *names);

/* The error came of this fault, and findings that explain one error are one. Ignores NULL. */
void finding_explains(struct finding *finding, const struct run_error *error);

/* The fault is that this release of a package is there, and not another. */
void finding_concerns_release(struct finding *finding, const struct package *package);
/* Adds the faults that would go if `other` stood where `package` does. */
void finding_concerns_dependents(const struct trace *trace, struct finding *finding,
                                 const struct package *package, const struct package *other);

/* Where the package is known to be a lesser build, the fix is the full one. */
void fix_lesser_build(struct fix *fix, const struct package *package);
