/* The outline of a TOML file: its keys and their strings. It checks nothing. */
#pragma once

#include "base/list.h"

struct toml_entry {
    const char *key;     /* with its table, and unquoted: "project.dependencies" */
    string_list strings; /* its value, or those of its array; escapes are left as they are */
};
typedef LIST(struct toml_entry) toml_entry_list;

/* NULL has no entries. */
toml_entry_list toml_outline(const char *text);
