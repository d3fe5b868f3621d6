/* What the rules about builds share. */
#pragma once

#include "knowledge/build_tools.h"
#include "rules/rule.h"

/* As finding_add. The findings about one run's build have one cause. */
#define build_finding_add(finding, ...) \
    (finding_add(finding, __VA_ARGS__), finding_concerns(finding, SUBJECT_TOPIC, "a build failed"))

/* None for a trace that has no facts about a build. */
failed_compile_list build_failures(const struct trace *trace);

/* For a fault that made this compile fail. Builds try flags and compilers on purpose, so it is
 * fatal only if each process above passed the failure on. */
enum harm build_harm(const struct trace *trace, const struct failed_compile *failure);

/* The torch that the process, or one above it, imported. */
const struct framework *build_torch(const struct trace *trace, int process_id);

/* "nvcc 12.8". */
const char *build_nvcc_label(const struct failed_compile *failure);

/* Points CUDA_HOME at a toolkit of that version or, unless `or_later`, of its major. */
void build_fix_toolkit(struct fix *fix, const char *cuda, bool or_later);
/* Has conda put that gcc into the user's home, and gives its g++. NULL, and no step, without conda.
 */
const char *build_fix_new_gcc(struct fix *fix, int major);
/* Sets CC and CXX to the gcc that goes with that g++. */
void build_fix_compiler_variables(struct fix *fix, const char *cxx);
/* Runs the installer above that process again, in the user's own environment. */
void build_fix_isolation(struct fix *fix, int process);
