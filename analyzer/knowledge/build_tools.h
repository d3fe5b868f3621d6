/* The programs that a build starts. Lists are patterns for text_matches_any. */
#pragma once

#include <stdbool.h>

struct build_tool {
    const char *name;       /* as a report calls it, and its key in a trace */
    const char *variable;   /* that names another program to use; or NULL */
    const char *programs;   /* any of them will do */
    const char *package;    /* on PyPI and conda-forge; NULL for a compiler */
    const char *complaints; /* of those that look for it, and do not say "not found" */
    const char *mentions;   /* words that call for it, in a command, a Makefile or CMake's cache */
    bool is_host_compiler;
};
/* Ended by a zeroed row. */
extern const struct build_tool build_tools[];

/* By the real path of an executable: gcc's or clang's driver, under any prefix and version. */
bool program_is_host_compiler(const char *path);
/* make and its like, which are there to start compilers. */
bool program_is_builder(const char *path);
bool path_is_source(const char *path);
/* It is in an environment that an installer made for one build. */
bool path_is_of_isolated_build(const char *path);

/* How gcc, clang and nvcc point at a line of source. */
#define COMPILER_ERRORS "*[0-9]:?error* *[0-9]):?error* *[0-9]:?fatal?error*"

/* c10/util/C++17.h refuses an older gcc, from this torch on. */
#define FIRST_TORCH_WITH_GCC_FLOOR "2.2"
enum {
    OLDEST_GCC_FOR_TORCH = 9,
    /* Every nvcc from 11.5 takes it, and what it builds loads on the libstdc++ of RHEL 9 and of
     * Ubuntu 22.04. */
    SAFEST_GCC = 11,
};
/* nvcc reads NVCC_APPEND_FLAGS from this release on. */
#define FIRST_CUDA_WITH_APPEND_FLAGS "11.5"
/* conda-forge has had nvcc, and the toolkit in parts, since this CUDA. */
#define FIRST_CUDA_ON_CONDA_FORGE "12"
