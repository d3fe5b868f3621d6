/* Libraries that are released together, and work only with their own release. */
#pragma once

#include "rules/rule.h"

/* The load is of such a library, and its process holds a relative of another version. */
bool family_is_mixed(const struct trace *trace, const struct load *load);

/* As version_compare, on the components that both have: 12.4 equals 12.4.127. 0 when unknown. */
int files_compare_versions(const struct file *left, const struct file *right);

/* A process's loads of one family, with those that it inherited. Failed ones count, since a
 * mixture is what makes them fail. */
load_list loads_of_family(const struct trace *trace, const struct process *process,
                          const char *family);
