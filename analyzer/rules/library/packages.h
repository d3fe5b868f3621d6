/* What installed packages declare about the package that holds a library. */
#pragma once

#include "rules/rule.h"

struct declared_need {
    const struct package *declarer;  /* NULL when nothing was found */
    const char *requirement;         /* without a marker that holds on any Linux */
    const struct package *installed; /* what answers to that name now, where the trace knows */
};

/* A dependency that would hold the library `name`, of the package that has `needer` or else of a
 * framework beside it. */
struct declared_need declared_need_for_library(const struct trace *trace, const char *needer,
                                               const char *name);

/* A dependency on `package`, by another beside it, that asks for a later version. */
struct declared_need declared_need_above(const struct trace *trace, const struct package *package);

/* Installs what the requirement asks for, beside its declarer. */
bool fix_declared_need(const struct trace *trace, struct finding *finding,
                       struct declared_need need);
