/* Files and who installed them, in the same words everywhere.
 * A path may be NULL, or unknown to the trace. */
#pragma once

#include "trace/trace.h"

/* As people call it: "libcudnn.so.9", or "torchvision/_C.so" where the name alone says little. */
const char *words_file(const struct trace *trace, const char *path);
/* With its version where that is known: "cuDNN 9.1.0", else as words_file. */
const char *words_library(const struct trace *trace, const char *path);
/* "pip's nvidia-cudnn-cu12 9.1.0.70". */
const char *words_package(const struct package *package);
/* Who a file works for: "torch 2.5.1", or else as words_file. */
const char *words_user(const struct trace *trace, const char *path);
/* Its package, or else the file itself. */
const char *words_owner(const struct trace *trace, const char *path);

/* "conda cudatoolkit 11.8.0", "toolkit /usr/local/cuda-13.0", or the folder of an unowned file. */
const char *words_origin(const struct trace *trace, const struct file *file);

/* The same for use beside the file's own version, which it does not repeat. */
const char *words_origin_briefly(const struct trace *trace, const struct file *file);

/* `conda env "train"`, `venv "x"`, or the prefix itself. */
const char *words_environment(const struct trace *trace, const char *prefix);

/* Its package's installer, or else its origin. */
const char *words_installer(const struct trace *trace, const struct file *file);
