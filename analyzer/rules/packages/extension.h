/* What the rules about torch extensions have in common. */
#pragma once

#include "rules/packages/trouble.h"

/* An extension beside the torch that it ran with. The packages may be NULL. */
struct pairing {
    const struct extension *extension;
    const struct package *package;
    const struct framework *torch;
    const struct package *torch_package;
    const char *label; /* "torchvision 0.21.0", or the name of a library that no package owns */
    const struct need *need; /* its requirement that rules out this torch, or NULL */
    load_list failed;   /* requests for its files that were not made good, each with a diagnosis */
    const char *loaded; /* the first of its libraries that did load, or NULL */
    const struct run_error *error; /* one that came from it or speaks of it, or NULL */
};
typedef LIST(struct pairing) pairing_list;

pairing_list pairings_of(const struct trace *trace);

/* A path as one would name it from site-packages: "torchvision/_C.so". */
const char *pairing_short_path(const struct pairing *pairing, const char *path);

/* The declared requirement that rules out that release of torch, or NULL. */
const struct need *torch_need_against(const struct trace *trace, const struct package *package,
                                      const char *torch_version);

/* As finding_add, for a finding about the extension. */
#define pairing_add(finding, pairing, id, ...) \
    pairing_start(finding, pairing, id, text_format(__VA_ARGS__))
void pairing_start(struct finding *finding, const struct pairing *pairing, enum finding_id id,
                   const char *title);
/* Makes a finding be about this one too. */
void pairing_join(struct finding *finding, const struct pairing *pairing);

/* Gets a build that fits. `hint` is for one who has to compile it, and may be NULL. */
void pairing_fix(struct finding *finding, const struct pairing *pairing, const char *built_for,
                 const char *hint);

rule_function check_variants;
