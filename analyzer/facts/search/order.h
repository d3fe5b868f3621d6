/* Where ld.so looks for a library that is not loaded yet, and what it finds there. */
#pragma once

#include "facts/search/image.h"

/* A file that the loader tries. */
struct candidate {
    const char *path; /* links unresolved */
    struct binary *binary;
    const struct search_place *place;
};
typedef LIST(struct candidate) candidate_list;

struct search {
    candidate_list tried;
    struct candidate *found;   /* where it stopped: the file may still be damaged */
    struct candidate *skipped; /* the first that was built for another architecture */
};

/* In the order that they are searched for a bare name that `requester` asks for. */
search_place_list search_places(const struct image *image, const struct object *requester);

struct search search_library(const struct image *image, const struct object *requester,
                             const char *name);

/* Every file that could answer, in order: the winner, then those that it hides. */
candidate_list search_every_copy(const struct image *image, const struct object *requester,
                                 const char *name);

/* An ELF file for another class or machine than the program's. */
bool search_passes_over(const struct image *image, const struct binary *binary);

/* The name is there, but it is a link to nothing or a file that may not be read. */
bool search_is_blocked(const struct image *image, const struct candidate *candidate);
