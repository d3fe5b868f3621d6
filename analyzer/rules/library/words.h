/* What the rules about libraries say alike. A path may be NULL, or unknown to the trace. */
#pragma once

#include "rules/rule.h"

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
/* "LD_LIBRARY_PATH", "the RPATH of libtorch.so". */
const char *words_source(const struct trace *trace, enum found_by rule, const char *tag_owner);

/* As version_compare, on the components that both have: 12.4 equals 12.4.127. 0 when unknown. */
int files_compare_versions(const struct file *left, const struct file *right);
