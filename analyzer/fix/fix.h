/* A fix as data. A rule lists steps and knows no installer. fix_render checks them against the
 * installed packages, and spells them for the environment or project that the trace shows. */
#pragma once

#include "graph/needs.h"
#include "knowledge/torch_releases.h"

struct fix {
    const struct trace *trace;
    LIST(struct fix_step) steps;
    const char *advice;    /* the fix in words, or what to know beside the steps */
    const char *otherwise; /* said when there is no command; by default, the steps in words */
    string_list commands;  /* from fix_render: shell lines, quoted, to run in order in one shell */
};

/* Fills `commands` with all of the steps or none, and completes `advice`. */
void fix_render(struct fix *fix);

#define fix_advise(fix, ...) fix_add_advice(fix, text_format(__VA_ARGS__))
void fix_add_advice(struct fix *fix, const char *sentence);

/* Installs beside a package, or for NULL into the environment of the run's Python. What other
 * packages require is kept to, and frameworks that it does not name stay as they are. Requirements
 * have a space between each two and no markers, and are NULL where that index has none. */
struct fix_step *fix_require(struct fix *fix, const struct package *beside, const char *pypi,
                             const char *conda);
/* Unpacks wheels, and nothing that they require, into a folder of their own. */
void fix_require_apart(struct fix *fix, const char *requirements, const char *folder);
/* Installs what a package declares that it needs; with one that is absent, all that are. */
void fix_require_declared(struct fix *fix, const struct need *need);
/* To at least `minimum` within that version's major, or for NULL to any later release. */
void fix_raise(struct fix *fix, const struct package *package, const char *minimum);
/* The same version and build again, from a fresh download, and nothing else. */
void fix_restore(struct fix *fix, const struct package *package);
/* That package, and none that depends on it. */
void fix_remove(struct fix *fix, const struct package *package);
/* Swaps a package for a sibling on PyPI that shares its files: "cupy-cuda12x". */
void fix_swap(struct fix *fix, const struct package *package, const char *requirement);
/* The CUDA build of a framework other than torch, in place of this one. */
void fix_cuda_wheel(struct fix *fix, const struct framework *framework);

/* `package` does not work with the installed `base`: torch, NumPy, any dependency. `built_for` is
 * the range of `base` that it does work with ("<2", "==2.3.*"), or NULL for what it declares.
 * Moves whichever of the two breaks nothing else. */
void fix_fit(struct fix *fix, const struct package *package, const struct package *base,
             const char *built_for);
/* The same for an extension of torch, which need not be in a package. */
void fix_extension(struct fix *fix, const struct extension *extension, const char *built_for);

/* Replaces this torch, and its companions with it, by a CUDA build that suits the driver and GPUs
 * of `machine`. False, with no step added, when no other release is known to. */
bool fix_replace_torch(struct fix *fix, const struct framework *torch, const struct trace *machine);
/* Installs this torch again, with the libtorch that was built with it. */
void fix_matching_libtorch(struct fix *fix, const struct package *torch);
/* The machine of a trace, as knowledge/torch_releases.h asks about it. */
const struct torch_host *torch_host_of(const struct trace *trace);
/* The conda packages that hold torch to a CPU build. */
#define CONDA_CPU_PINS "cpuonly pytorch-cpu"

/* Sets it, or for NULL unsets it. */
void fix_set_variable(struct fix *fix, const char *variable, const char *value);
/* Puts `entries`, with a colon between each two, before what the user's shell has in it. */
void fix_path_prepend(struct fix *fix, const char *variable, const char *entries);
/* The other files that the run took from the folder of this one, and would lose with it. */
load_list loads_beside(const struct trace *trace, const struct load *load);
/* The entries of a process's search path that lead to a folder, as they are written there. */
string_list path_entries_for(const struct trace *trace, int process, const char *variable,
                             const char *folder);
/* Takes those out. False, with no step added, when there are none. */
bool fix_path_drop(struct fix *fix, int process, const char *variable, const char *folder);
/* Two copies of a runtime become one when either is preloaded. */
void fix_share_by_preload(struct fix *fix, const char *path);
/* The change that a replay of the search tried, and where a dropped entry is set. */
void fix_by_replay(struct fix *fix, const struct replay *replay);
/* Any other shell line. The caller quotes its words with escape_for_shell. */
#define fix_run(fix, ...) fix_add_line(fix, text_format(__VA_ARGS__))
void fix_add_line(struct fix *fix, const char *line);

/* On an index as it is here: no checkout, direct URL or home-made build. */
bool package_is_published(const struct package *package);
/* It holds torch, TensorFlow or the like. */
bool package_is_framework(const struct trace *trace, const struct package *package);

/* Ranges are as PEP 440 writes them: ">=1.21,<2". What is not understood rules nothing out. */
bool ranges_meet(const char *left, const char *right);
/* For a version outside the range: whether the way in is up. */
bool range_is_above(const char *range, const char *version);
/* From a few releases before a version. A resolver that may go back without end settles on a
 * release so old that it declares nothing. */
const char *range_near(const char *version);
/* The releases after a version, or the near ones before it. */
const char *range_beyond(const char *version, bool upwards);
