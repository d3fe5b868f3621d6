/* A package that Python found outside its environment, and how to stop it being found. */
#pragma once

#include "rules/finding.h"

struct stray {
    const char *name; /* as it is imported */
    const char *directory;
    enum place place;
    const struct package *package; /* may be NULL */
    int process;                   /* one that imported it */
};

/* "your user site", "PYTHONPATH", or the folder that holds it. */
const char *stray_source(const struct stray *stray);

/* Fills in `how` too. */
void fix_stray_package(const struct trace *trace, struct finding *finding,
                       const struct stray *stray);
