/* What packages declare that they need of each other, and whether they have it. These read only
 * the trace, and take NULL for a package or an environment. */
#pragma once

#include "graph/graph.h"

enum need_state {
    NEED_UNKNOWN, /* it is not understood, or the trace does not tell */
    NEED_MET,
    NEED_ABSENT,
    NEED_TOO_OLD, /* of what is installed */
    NEED_TOO_NEW,
    NEED_EXCLUDED, /* another build, or a version that is left out of the range */
};

/* A requirement whose marker holds for the declarer's Python. */
struct need {
    const struct package *declarer;
    const char *name;     /* normalized; conda's own when the declarer is a conda record */
    const char *versions; /* "==2.4.1", ">=1.21,<2"; empty for any */
    const char *build;    /* conda's pattern, or NULL */
    const char *word;     /* for the declarer's installer: "torch==2.4.1", "pytorch=2.5.*=cuda*" */
    const char *extra;    /* of the declarer, when it is needed only for that */
    string_list extras;   /* that it asks of the other package */
    bool is_constraint;   /* conda's: it binds only what is installed anyway */
    const struct package *installed;
    enum need_state state;
};
typedef LIST(struct need) need_list;

static inline bool need_is_unmet(const struct need *need)
{
    return need->state >= NEED_ABSENT;
}

/* Its own, and what it needs for the extras that other packages ask of it. */
need_list needs_of(const struct trace *trace, const struct package *package);
need_list needs_unmet(const struct trace *trace, const struct package *package);
/* Those of all its extras, asked for or not. */
need_list needs_optional(const struct trace *trace, const struct package *package);

/* Those of them that are unmet, on packages of which it has no other need that is met. */
need_list needs_optional_unmet(const struct trace *trace, const struct package *package);

/* Nothing installed says when it was released, but a later release has a later form of metadata,
 * and asks for more of Python and of what both depend on. */
bool package_looks_newer(const struct trace *trace, const struct package *package,
                         const struct package *other);

/* Its need of another, under either of that one's names; or NULL. An unmet one goes first. */
const struct need *need_between(const struct trace *trace, const struct package *package,
                                const struct package *other);

/* Who requires or constrains it. */
need_list needs_on(const struct trace *trace, const struct package *package);

/* False only when the need is known to rule out that version. */
bool need_allows(const struct need *need, const char *version);

/* The one version that it takes, "2.4.1" for ==2.4.1 and "2.4" for ==2.4.*; or NULL. */
const char *need_pin(const struct need *need);
