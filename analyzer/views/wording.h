/* The model's values in words, the same in every command. */
#pragma once

#include "trace/trace.h"

/* "conda cudatoolkit 11.8.0", "toolkit /usr/local/cuda-13.0", or the folder of an unowned file. */
const char *wording_owner(const struct trace *trace, const struct file *file);

/* The same for use beside the file's own version, which it does not repeat. */
const char *wording_owner_briefly(const struct trace *trace, const struct file *file);

/* "deleted since it loaded"; NULL for a file that is still there. */
const char *wording_state(const struct file *file);

/* `conda env "train"`, `venv "x"`, or the prefix itself. */
const char *wording_environment(const struct trace *trace, const char *prefix);

/* "built for CUDA 11.8", "a CPU build"; NULL when unknown. */
const char *wording_framework_build(const struct framework *framework);

/* "RPATH of libtorch_cuda.so", "ld.so.cache". */
const char *wording_rule(enum found_by rule, const char *tag_owner);

/* The same for a load, with who chose a path, and "(inferred)" unless it was observed. */
const char *wording_found_by(const struct trace *trace, const struct load *load);
/* The same as a clause: "found by LD_LIBRARY_PATH". */
const char *wording_how_found(const struct trace *trace, const struct load *load);

/* The Python package whose code called dlopen for this load, or NULL. */
const char *wording_python_caller(const struct trace *trace, const struct load *load);

/* Why a load failed: the loader's words where there are any. */
const char *wording_failure(const struct load *load);

/* Why `rival` did not load in place of what `winner` found: a clause. */
const char *wording_loss(const struct trace *trace, const struct load *winner,
                         const struct rival *rival);

/* "8 x NVIDIA H100 (sm_90)". */
const char *wording_gpus(const gpu_list *gpus);

/* "exit status 1", "killed by SIGSEGV"; NULL when the end was not seen. */
const char *wording_exit(const struct run *run);

/* A command line that a shell would read back. */
const char *wording_command(const string_list *command);
