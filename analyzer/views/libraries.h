/* The loads of a trace, folded into the libraries that a person would list. */
#pragma once

#include "trace/trace.h"

/* One file, found for one reason. */
struct library {
    const struct file *file; /* holds only the path when a cut trace lacks the rest */
    const struct load *load; /* the first of `loads` */
    load_list loads;
    bool repeats; /* an earlier library is the same file, found for another reason */
};
typedef LIST(struct library) library_list;

/* In the order of their first loads. */
library_list libraries_of(const struct trace *trace);

/* The same for the copies that were found, and let go again when their request failed. */
library_list libraries_undone(const struct trace *trace);

/* The CUDA libraries, each file once: the runtime, then by name, and the driver's last. */
library_list libraries_of_cuda(const library_list *libraries);

/* The files that have a CUDA runtime linked into them, NVIDIA's own libraries aside. */
file_list libraries_with_static_runtime(const struct trace *trace, const library_list *libraries);

/* The component of a CUDA library, with "driver" for libcuda; otherwise its soname or file name. */
const char *library_label(const struct file *file);

/* Whether `typed` names this file or request: by component ("cudnn", "driver"), stem ("libcudnn"),
 * soname, file name or path. Case does not matter. */
bool library_is_named(const struct file *file, const char *typed);
bool load_is_named(const struct trace *trace, const struct load *load, const char *typed);

/* The name of a library of the run that `typed` is most likely a slip for, or NULL. */
const char *libraries_suggest(const struct trace *trace, const char *typed);

/* The loader's words for a failed load, else those inferred from the files, else NULL. */
const char *load_error(const struct load *load);

/* It failed only because the request that it was a part of did. */
bool load_was_undone(const struct trace *trace, const struct load *load);
