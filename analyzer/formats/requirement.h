/* A dependency as a package declares it: "torch (>=2.5,<2.6)" or conda's "pytorch 2.5.* cpu*". */
#pragma once

#include "trace/files.h"

/* Normalized, as package_name_normalize gives it. */
const char *requirement_name(const char *requirement);

/* Local versions and pre-release tags do not count. A requirement under an environment marker, or
 * in a form that is not understood, allows every version. */
bool requirement_allows(const char *requirement, const char *version);

/* Whether `package` requires or constrains the package of that name. False for NULL. */
bool package_requires(const struct package *package, const char *name);

/* The first requirement of `package` that rules out that version of `name`; NULL when none does. */
const char *package_requirement_against(const struct package *package, const char *name,
                                        const char *version);
