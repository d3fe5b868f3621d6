/* A fix as data. A rule lists steps and knows no installer. fix_render checks them against the
 * installed packages, and spells them for the environment or project that the trace shows. */
#pragma once

#include "graph/needs.h"

/* Requirements without markers, as each kind of installer spells them, a space between each two.
 * NULL where that kind has no such package. */
struct fix_request {
    const char *pypi;   /* "nvidia-cudnn-cu12==9.*" */
    const char *conda;  /* "libcudnn=9" */
    const char *system; /* "libcudnn9-cuda-12" */
};

struct fix {
    LIST(struct fix_step) steps;
    const char *advice;    /* the fix in words, or what to know beside the steps */
    const char *otherwise; /* said when there is no command; by default, the steps in words */
    string_list commands;  /* from fix_render: shell lines, quoted, to run in order in one shell */
};

/* Fills `commands` with all of the steps or none, and completes `advice`. */
void fix_render(const struct trace *trace, struct fix *fix);

/* Adds a sentence to the advice. */
PRINTF_LIKE(2) void fix_advise(struct fix *fix, const char *format, ...);

/* Installs beside a package, or for NULL into the environment of the run's Python. What other
 * packages require is kept to, and frameworks that it does not name stay as they are. */
void fix_require(struct fix *fix, const struct package *beside, struct fix_request request);
/* Unpacks wheels, and nothing that they require, into a folder of their own. */
void fix_require_apart(struct fix *fix, const char *requirements, const char *folder);
/* Installs what a package declares that it needs; with one that is absent, all that are. */
void fix_require_declared(const struct trace *trace, struct fix *fix, const struct need *need);
/* To at least `minimum` within that version's major, or for NULL to any later release. */
void fix_raise(struct fix *fix, const struct package *package, const char *minimum);
/* The same version and build again, from a fresh download, and nothing else. */
void fix_restore(struct fix *fix, const struct package *package);
/* That package, and none that depends on it. */
void fix_remove(struct fix *fix, const struct package *package);
/* Swaps a package for a sibling on PyPI that shares its files: "cupy-cuda12x". */
void fix_swap(struct fix *fix, const struct package *package, const char *requirement);

/* `package` does not work with the installed `base`: torch, NumPy, any dependency. `built_for` is
 * the range of `base` that it does work with ("<2", "==2.3.*"), or NULL for what it declares.
 * Moves whichever of the two breaks nothing else. */
void fix_fit(const struct trace *trace, struct fix *fix, const struct package *package,
             const struct package *base, const char *built_for);
/* The same for an extension of torch, which need not be in a package. */
void fix_extension(const struct trace *trace, struct fix *fix, const struct extension *extension,
                   const char *built_for);

/* On an index as it is here: no checkout, direct URL or home-made build. */
bool package_is_published(const struct package *package);
/* It holds torch, TensorFlow or the like. */
bool package_is_framework(const struct trace *trace, const struct package *package);
/* The loaded environment module that a path is part of, as "cuda/12.1"; or NULL. */
const char *module_holding(const struct trace *trace, const char *path);

void fix_set_variable(struct fix *fix, const char *variable, const char *value);
void fix_unset_variable(struct fix *fix, const char *variable);
/* Sets a colon-separated variable to `value` less `entries`, or unsets it when none is left. */
void fix_path_drop(struct fix *fix, const char *variable, const char *value,
                   const string_list *entries);
/* Puts `entries` before whatever the variable holds in the user's shell. */
void fix_path_prepend(struct fix *fix, const char *variable, const string_list *entries);
/* The change that a replay of the search tried, and where a dropped entry is set. */
void fix_by_replay(const struct trace *trace, struct fix *fix, const struct replay *replay);
/* Any other shell line. The caller quotes its words with escape_for_shell. */
PRINTF_LIKE(2) void fix_run(struct fix *fix, const char *format, ...);
