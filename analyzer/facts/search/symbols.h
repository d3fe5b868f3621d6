/* The versions and symbols that objects need and no loaded object defines. */
#pragma once

#include "facts/search/link.h"

struct unmet_need {
    struct object *needer;
    const char *symbol; /* NULL when the version itself is missing */
    const char *version;
    struct object *provider; /* the library that the version is asked from */
};
typedef LIST(struct unmet_need) unmet_need_list;

unmet_need_list symbols_find_missing_versions(struct image *image, const object_list *objects);

/* A trace does not say which libraries were opened as global, so any loaded one may answer. */
unmet_need_list symbols_find_missing(struct image *image, const object_list *objects);

/* The need of one of `objects` for that symbol, whether or not it is met; NULL for none. */
struct unmet_need *symbols_find_need(struct image *image, const object_list *objects,
                                     const char *name);
struct object *symbols_find_definition(const object_list *objects, const char *name,
                                       const char *version);

bool symbols_meet_need(const struct binary *binary, const struct unmet_need *need);

/* The highest version that a file defines of the series of `version`, such as GLIBCXX. */
const char *symbols_newest_version(const struct binary *binary, const char *version);
