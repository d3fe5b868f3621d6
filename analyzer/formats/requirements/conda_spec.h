/* A dependency in a conda record: "pytorch >=2.5.1,<2.6.0a0 cuda*". */
#pragma once

#include "formats/requirements/fit.h"

struct conda_spec {
    const char *name;
    const char *versions; /* empty for any */
    const char *build;    /* a pattern; NULL for any */
};

struct conda_spec conda_spec_parse(const char *text);

/* As strcmp, in conda's order: "1.1a1" comes before "1.1", and "1.1.post1" after it. */
int conda_version_compare(const char *left, const char *right);

enum fit conda_versions_allow(const char *versions, const char *version);
