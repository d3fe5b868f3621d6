/* The one account of how a run ended. It blames nothing. */
#pragma once

#include "blame/errors.h"

/* How little a failure gives away, and so how many faults it leaves under suspicion. */
enum mystery {
    MYSTERY_NONE,    /* it did not fail, or of its own logic, or it was killed */
    MYSTERY_TELLING, /* its error speaks of libraries, the GPU, an import or its usage */
    MYSTERY_VAGUE,   /* its error does not say what it is about */
    MYSTERY_SILENT,  /* a status or a signal, and no error */
};

struct ending {
    bool failed;  /* by a status other than 0, or a signal; an interruption is no failure */
    int signal;   /* that it failed by, its own or one that a shell passed on; else 0 */
    bool has_gpu; /* the machine has one, as far as the trace shows */
    const struct python_exception *exception; /* uncaught: the command's own, or else the first */
    run_error_list errors; /* all that troubled the user, in any process, the earliest first */
    /* Those of a troubled run, less other ranks' repeats and an installer's throwaway Python's. */
    run_error_list program_errors;
    const struct run_error *root; /* the one that the failure began with; NULL when none was seen */
    const struct python_exception *passed_over; /* the last shown that is not in `errors` */
    bool is_troubled;            /* it failed, or it showed a telling error and went on */
    gpu_module_list gpu_modules; /* the trace's, with those that it points at marked as failed */
    enum mystery mystery;
    bool may_be_for_gpu; /* it failed as a program does that finds no GPU */
};

const struct ending *ending_of(const struct trace *trace);

/* The first of its errors that holds `clue` in any case, or whose message matches one of
 * `patterns`; NULL when none does. */
const struct run_error *ending_error_with(const struct trace *trace, const char *clue);
const struct run_error *ending_error_matching(const struct trace *trace, const char *patterns);

/* What the user saw: the root error, else the signal that killed the program, else NULL. */
const char *ending_symptom(const struct trace *trace);

/* For ending_of, once the rest is known. */
gpu_module_list modules_settle(const struct trace *trace, const struct ending *ending);
