/* The records in a conda environment's conda-meta folder. */
#pragma once

#include "facts/packages/receipt.h"

/* Adds a receipt for each package of the environment that lists `path`. */
void conda_find_receipts(struct trace *trace, const char *prefix, const char *path,
                         receipt_list *receipts);

/* The paths with this file name that the environment's packages list. */
string_list conda_find_named(struct trace *trace, const char *prefix, const char *name);

/* Adds the packages whose name matches any of the patterns to the trace. */
void conda_add_packages(struct trace *trace, const char *prefix, const char *patterns);

/* Adds every package with what it installed, and puts their dist-info folders in `taken`. */
void conda_add_all(struct trace *trace, const char *prefix, struct map *taken);

/* Names a record that cannot be read, and so may list more files; or NULL. */
const char *conda_problem(struct trace *trace, const char *prefix);
