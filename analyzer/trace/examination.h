/* What doctor read of a whole environment, whether or not anything loaded it. */
#pragma once

#include "knowledge/gpu_fit.h"
#include "trace/schema.h"

/* A binary that would not load, and that its package may well do without. */
struct loose_end {
    const char *path;
    const char *package; /* the owner's record */
    const char *lacks;   /* the first library or symbol that is missing */
};
typedef LIST(struct loose_end) loose_end_list;

struct examination {
    const char *environment;
    int binary_count; /* whose needs were followed in the model of the loader */
    /* Why its Python cannot start here, as a clause. The system's libraries were then left out. */
    const char *python_problem;
    loose_end_list loose_ends;
    gpu_binary_list gpu_binaries;
};

extern const struct schema examination_schema, machine_schema;
