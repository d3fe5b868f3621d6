/* What two profiles differ in. */
#pragma once

#include <jansson.h>

#include "views/compare/profile.h"

/* The likelier a difference is to be the cause of trouble, the earlier its weight. */
enum weight {
    WEIGHT_FINDING,   /* only one run has it */
    WEIGHT_CONFLICT,  /* both have it, with other values */
    WEIGHT_FAILURE,   /* one loaded it, and the other tried */
    WEIGHT_PRESENCE,  /* one has it, and the other never asked */
    WEIGHT_ENDING,    /* an effect, not a cause */
    WEIGHT_UNREACHED, /* one has it, and the other failed before it could ask */
    WEIGHT_SETTING,   /* listed only beside a real difference */
};

struct difference_side {
    bool present;
    const char *shown;  /* "not loaded" and the like where it is absent */
    const char *detail; /* may be NULL */
};

struct difference {
    enum aspect_kind kind;
    enum weight weight;
    const char *subject; /* a package's name, where it stands for several of its libraries */
    struct difference_side sides[2];
};
typedef LIST(struct difference) difference_list;

enum comparison {
    COMPARE_PORTABLY, /* the same environment at another prefix is the same */
    COMPARE_EXACTLY,  /* ranks of one job have no reason to use other paths */
};

/* The likely cause first. */
difference_list differences_between(const struct profile *first, const struct profile *second,
                                    enum comparison comparison);

/* One has it, and the other never asked for it. */
bool difference_is_one_sided(const struct difference *difference);

/* One side in few words, which are still not those of the other side. */
const char *difference_gist(const struct difference *difference, int side);

/* Rows of kind, subject, and each side under its name. */
json_t *differences_json(const difference_list *differences, const char *first, const char *second);
