/* Whether an examined environment runs on a machine, package by package. */
#pragma once

#include "rules/finding.h"

/* One package, on one machine. */
struct part {
    const char *label; /* "torch 2.8.0" */
    const struct package *package;
    const struct framework *framework; /* that cannot use a GPU without it */
    bool decides;                      /* for the machine; an extension does not */
    const struct gpu_binary *binary;   /* that its fitness is of; NULL for a build without CUDA */
    struct fitness fitness;
};
typedef LIST(struct part) part_list;

struct assessment {
    const struct machine *machine;
    part_list parts;          /* the same on every machine, each framework's own first */
    const struct part *worst; /* of those that decide; NULL when there is nothing for a GPU */
    enum gpu_fit fit;
};
typedef LIST(struct assessment) assessment_list;

/* For the machines that were named, or else for this machine's GPUs. */
assessment_list assessments_of(const struct trace *trace);

/* "has no code for sm_60", "is a CPU build". */
const char *part_words(const struct part *part, const struct machine *machine);

struct support {
    bool has_gpu_code;
    string_list archs;         /* that it runs on with some driver, in ascending order */
    string_list jit_archs;     /* those of them where PTX has to be compiled */
    const char *oldest_driver; /* a branch; NULL when no limit is known */
};

struct support support_of(const struct trace *trace);

/* One package that fails in one way, on these machines. */
struct misfit {
    const struct part *part;
    machine_list machines;
};

/* Says where that is, and gives the build that would run there. `all` are the machines that were
 * asked about, which the fix should not lose. */
void misfit_explain(struct finding *finding, const struct misfit *misfit, const machine_list *all);

#define MACHINES_IN_A_SENTENCE 4
