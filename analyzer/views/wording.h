/* The model's values in words, the same in every command. */
#pragma once

#include "trace/trace.h"

/* "deleted since it loaded"; NULL for a file that is still there. */
const char *wording_state(const struct file *file);

/* Why a load failed: the loader's words where there are any. */
const char *wording_failure(const struct load *load);

/* "8 x NVIDIA H100 (sm_90)". */
const char *wording_gpus(const gpu_list *gpus);

/* "exit status 1", "killed by SIGSEGV"; NULL when the end was not seen. */
const char *wording_exit(const struct run *run);

/* A command line that a shell would read back. */
const char *wording_command(const string_list *command);
