/* The build that would run where a package does not. */
#pragma once

#include "rules/machines/assessment.h"
#include "rules/rule.h"

enum {
    MACHINES_IN_A_SENTENCE = 4
};

/* One package that fails in one way, on these machines. */
struct misfit {
    const struct part *part;
    machine_list machines;
};

/* `all` are the machines that were asked about, which the fix should not lose. */
void misfit_fix(const struct trace *trace, struct finding *finding, const struct misfit *misfit,
                const machine_list *all);

/* "P100 with driver 535 and H100". */
const char *machines_in_words(const machine_list *machines);
