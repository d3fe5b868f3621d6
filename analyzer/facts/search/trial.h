/* Runs a process's requests through the model again, with other variables. */
#pragma once

#include "facts/search/history.h"
#include "facts/search/link.h"

struct trial_subject {
    const struct history *history;
    const struct load *failed; /* the request that has to work now; NULL for none */
    enum failure_stage stage;
    const char *dispensable; /* a name that the process can do without */
};

struct trial {
    struct image *image;
    link_fault_list faults;
    object_list subject_objects; /* what the failed request loads: all their needs must be met */
    bool resolves;               /* all that loaded still does, and so does the failed request */
};

struct trial trial_run(const struct trial_subject *subject, struct image_settings settings);
