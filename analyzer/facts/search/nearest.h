/* What a library exports in place of a symbol that it lacks. */
#pragma once

#include "facts/search/image.h"

struct resemblance {
    struct object *library; /* where its relatives are: the same namespace, or the same prefix */
    const char *nearest;    /* demangled: another signature of it, or another numbered revision */
    bool other_string_abi;
};

struct resemblance nearest_symbol(const char *name, const object_list *libraries);

/* NULL for a name that is not C++. */
const char *nearest_demangle(const char *name);
