/* What the rules about torch extensions have in common. */
#pragma once

#include "rules/rule.h"

/* An extension beside the torch that it ran with. The packages may be NULL. */
struct pairing {
    const struct trace *trace;
    const struct extension *extension;
    const struct package *package;
    const struct framework *torch;
    const struct package *torch_package;
};
typedef LIST(struct pairing) pairing_list;

pairing_list pairings_of(const struct trace *trace);

/* "torchvision 0.21.0", or the name of a library that no package owns. */
const char *pairing_label(const struct pairing *pairing);

/* A path as one would name it from site-packages: "torchvision/_C.so". */
const char *pairing_short_path(const struct pairing *pairing, const char *path);

/* The failed requests for its files that were not made good later, each with a diagnosis. */
load_list pairing_failed_loads(const struct pairing *pairing);

/* The first of its libraries that did load, or NULL. */
const char *pairing_loaded_library(const struct pairing *pairing);

/* An error that came from the extension or speaks of it, or NULL. */
const struct run_error *pairing_error(const struct pairing *pairing);

/* The declared requirement that rules out that version of torch, or NULL. */
const char *torch_requirement_against(const struct package *package, const char *torch_version);

/* Adds a finding about the extension. */
struct finding *pairing_add_finding(const struct pairing *pairing, finding_list *findings,
                                    enum finding_id id, const char *title);

/* How the two came to be together, or NULL. */
const char *pairing_history(const struct pairing *pairing);
