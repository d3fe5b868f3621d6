/* A folder that Python distributions are installed in, such as site-packages. */
#pragma once

#include "facts/packages/receipt.h"

/* Adds a receipt for each distribution that lists `path` and is, or is not, repackaged. */
void site_find_receipts(struct trace *trace, const char *folder, const char *path, bool repackaged,
                        receipt_list *receipts);

/* The paths with this file name that the folder's distributions list. */
string_list site_find_named(struct trace *trace, const char *folder, const char *name);

/* The distributions that list a file of this name which is gone. */
package_list site_listers_of_absent(struct trace *trace, const char *folder, const char *name);

/* For a file that nothing lists: the distribution with no list of files that has its top-level
 * module, and the editable install whose sources hold it. */
struct package *site_module_owner(struct trace *trace, const char *folder, const char *path);
struct package *site_editable_owner(struct trace *trace, const char *folder, const char *path);

/* Adds the distributions whose normalized name matches any of the patterns to the trace. */
void site_add_packages(struct trace *trace, const char *folder, const char *patterns);

/* Adds every distribution with what it installed, but for those that came in a conda package, whose
 * dist-info folders are the keys of `taken`. */
void site_add_all(struct trace *trace, const char *folder, const struct map *taken);

/* Names a list of files that is missing or cannot be read; or NULL. */
const char *site_problem(struct trace *trace, const char *folder);
