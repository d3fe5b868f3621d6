/* What to say of a run as a whole, above all when it failed and no finding explains that. */
#pragma once

#include "rules/finding.h"

struct verdict {
    enum verdict_kind {
        VERDICT_HEALTHY,     /* it did not fail, and there is no error or warning */
        VERDICT_FOUND,       /* the first finding is the answer */
        VERDICT_UNRELATED,   /* it failed in the user's own code, of its own logic or data */
        VERDICT_UNEXPLAINED, /* it failed, and no rule knows why */
    } kind;
    const char *sentence;
    const char *saw;      /* how the run ended, when it failed */
    string_list evidence; /* for an unexplained failure: what was seen, with no blame */
};

struct verdict rules_verdict(const struct trace *trace, const finding_list *findings);

/* Where in a package a failure arose, and what that package requires and lacks. */
string_list package_circumstances(const struct trace *trace, const struct package *package,
                                  const char *file);
