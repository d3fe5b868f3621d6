/* What a package put in site-packages, going by its list of files. */
#pragma once

#include "facts/packages/listing.h"
#include "trace/trace.h"

/* Fills in its modules and what it has of binaries, and keeps the list for contents_of. */
void contents_describe(struct trace *trace, struct package *package,
                       const struct listing_text *record);
/* The same from conda's `files`, and also its site, which is one of `sites`, and its aliases. Puts
 * the paths of its dist-info folders in `taken`. */
void contents_describe_conda(struct trace *trace, struct package *package,
                             const struct listing_text *files, const string_list *sites,
                             struct map *taken);

struct content {
    const char *path;   /* from the package's site */
    const char *digest; /* as a RECORD has it, with the size; NULL in conda's list */
};
typedef LIST(struct content) content_list;

/* The files of one of its top-level modules, or for NULL of all; without bytecode. */
content_list contents_of(struct trace *trace, const struct package *package, const char *module);

bool content_is_binary(const char *path);
