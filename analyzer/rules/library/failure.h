/* The failed loads that are worth a finding, and what else the rules about libraries share. */
#pragma once

#include "rules/rule.h"

enum load_fault {
    FAULT_OTHER = 1 << 0,
    FAULT_DAMAGED = 1 << 1,
    FAULT_SYSTEM_TOO_OLD = 1 << 2,
    FAULT_SHADOWED = 1 << 3,
    FAULT_TOO_OLD = 1 << 4,
    FAULT_ABSENT = 1 << 5,
    FAULT_DRIVER = 1 << 6, /* for the rules about the driver and GPU code */
};

struct failure {
    load_list attempts; /* every request for this thing, under any name or version */
    struct load *load;  /* the one that got furthest */
    const struct load_diagnosis *diagnosis;
    enum impact impact; /* the worst of the attempts' */
    /* The first of each in the diagnosis, or NULL. */
    const struct missing_library *library;
    const struct missing_version *version;
    const struct missing_symbol *symbol;
    const struct replay *replay;
    const struct provider *provider; /* of that version or symbol */
    const char *needer;              /* the file that needs it */
    const char *user; /* the file that the program asked for, or else the one that asked */
};
typedef LIST(struct failure) failure_list;

/* Those with one of `faults`, and an impact of at least `least`. */
failure_list failures_with(const struct trace *trace, unsigned faults, enum impact least);
/* Cites its loads, and says what became of the program. */
void failure_attach(struct finding *finding, const struct failure *failure);
/* Says what is needed, and what the provider has instead. */
void failure_show_need(struct finding *finding, const struct failure *failure);

/* Gives a finding about libraries that are not installed its fix, and a title in the names of
 * packages where they tell the cause. `failure` is the first that lacked any of them. */
void supply_libraries(struct finding *finding, const struct failure *failure,
                      missing_library_list libraries);
/* A dependency that would hold the library, of its needer or of a framework beside it; or NULL. */
const struct need *need_for_library(const struct trace *trace,
                                    const struct missing_library *library);

/* A process's loads of one family, with those that it inherited. Failed ones count, since a
 * mixture is what makes them fail. */
load_list loads_of_family(const struct trace *trace, const struct process *process,
                          const char *family);
/* The load is of such a family, and its process holds a relative of another version. */
bool family_is_mixed(const struct trace *trace, const struct load *load);
/* As version_compare, on the components that both have: 12.4 equals 12.4.127. 0 when unknown. */
int files_compare_versions(const struct file *left, const struct file *right);
