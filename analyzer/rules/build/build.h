/* What the rules about builds share. */
#pragma once

#include "rules/rule.h"

/* Findings about one run's build have one cause. */
#define TOPIC_BUILD "a build failed"

/* None for a trace that has no facts about a build. */
failed_compile_list build_failures(const struct trace *trace);

/* For a fault that made this compile fail. Builds try flags and compilers on purpose, so it is
 * fatal only if each process above passed the failure on. */
enum harm build_harm(const struct trace *trace, const struct failed_compile *failure);

/* The torch that the process, or one above it, imported. */
const struct framework *build_torch(const struct trace *trace, int process_id);

/* For a run that failed by a compiler's error which no rule explains; else NULL. */
const char *build_failure_sentence(const struct trace *trace);

/* "nvcc 12.8". */
const char *build_nvcc_label(const struct failed_compile *failure);

/* Has conda put `packages` into a new folder of that name in the user's home, and gives its path.
 * NULL, and no step, without conda. */
const char *build_fix_conda_folder(const struct trace *trace, struct fix *fix, const char *name,
                                   const char *packages);
/* Points CUDA_HOME at a toolkit of that version or, unless `or_later`, of its major. */
void build_fix_toolkit(const struct trace *trace, struct fix *fix, const char *cuda, bool or_later);
/* Sets CC and CXX to the gcc that goes with that g++. */
void build_fix_compiler_variables(struct fix *fix, const char *cxx);

/* Whether that Python is one that an installer set up for a build. */
bool build_is_isolated(const struct trace *trace, int process);
/* Runs the installer above that process again, in the user's own environment. */
void build_fix_isolation(const struct trace *trace, struct fix *fix, int process);
