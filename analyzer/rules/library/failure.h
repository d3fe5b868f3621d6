/* The failed loads that are worth a finding, each with the kind of fault that explains it. */
#pragma once

#include "blame/impact.h"
#include "rules/rule.h"

enum load_fault {
    FAULT_OTHER,
    FAULT_DAMAGED,
    FAULT_SYSTEM_TOO_OLD,
    FAULT_SHADOWED,
    FAULT_TOO_OLD,
    FAULT_ABSENT,
    FAULT_DRIVER, /* for the rules about the driver and GPU code */
};

struct failure {
    struct load *load;
    const struct load_diagnosis *diagnosis;
    load_list attempts; /* every request for this thing, under any name or version */
    enum impact impact; /* the worst of theirs */
};
typedef LIST(struct failure) failure_list;

/* Those with that fault, and an impact of at least `least`. Of a program's attempts at one thing,
 * only the one that got furthest counts. */
failure_list failures_with(const struct trace *trace, enum load_fault fault, enum impact least);

/* Cites its loads, and says what became of the program. */
void failure_attach(const struct trace *trace, struct finding *finding,
                    const struct failure *failure);

/* The provider of the first missing version or symbol; NULL when it has none. */
const struct provider *failure_provider(const struct failure *failure);
/* The file that has that need. */
const char *failure_needer(const struct failure *failure);

/* The file that the program asked for, or else the one that asked. */
const char *failure_user(const struct trace *trace, const struct failure *failure);

/* Says what is needed, and what the provider has instead. */
void failure_show_need(const struct trace *trace, struct finding *finding,
                       const struct failure *failure);

/* A CUDA library loaded, and lacks a function that the program then looked up. */
rule_function report_failed_lookup;

/* GLIBC, GLIBCXX and the other series of the C and C++ runtimes. */
bool version_is_of_system(const char *version);
