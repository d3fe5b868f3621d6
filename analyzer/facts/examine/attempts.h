/* Loads each binary of a package in the model of the loader, and tells which failure breaks it. */
#pragma once

#include "facts/examine/holdings.h"
#include "facts/search/symbols.h"

struct attempt {
    const char *path;
    struct linking linking; /* less the faults that prove nothing */
    unmet_need_list needs;
};
typedef LIST(struct attempt) attempt_list;

struct stage {
    struct image *image;
    bool knows_system; /* this machine's libraries are those that the environment will have */
    bool has_torch;
    const struct holding *holding; /* the one being tried */
    struct map sound;              /* paths whose symbols were all found */
    struct map lent; /* paths that are found only because Python code is taken to load them */
};

/* Leaves what it loaded in the image, whether or not it failed. */
struct attempt *attempt_load(struct stage *stage, const char *path);
bool attempt_failed(const struct attempt *attempt);
/* The first library or symbol that it lacks. */
const char *attempt_lack(const struct attempt *attempt);

/* Those that no other of its binaries needs. What loads stays in the image. */
attempt_list attempts_for(struct stage *stage, const struct holding *holding);

/* False when another build of it loaded, as in a package with one for each CUDA or FFmpeg. */
bool attempt_is_unanswered(const struct attempt *attempt, const attempt_list *all);
/* The failure that the package cannot do without, or NULL. */
const struct attempt *attempts_fatal(const struct stage *stage, const attempt_list *all);
