/* The Python errors of a run, for what they say that an import missed. */
#pragma once

#include "trace/trace.h"

/* One exception, or one link of its chain. */
struct raised {
    const struct python *python;
    const char *type;
    const char *message;
    python_frame_list frames; /* an old trace has only the innermost */
    const char *module;       /* that was not found or, with `name`, that lacks it; or NULL */
    const char *name;
};
typedef LIST(struct raised) raised_list;

/* Those that were uncaught or shown, with their causes. */
raised_list errors_raised(const struct trace *trace);

/* The whole name of what was missed: "torchvision._C". NULL for any other error. */
const char *raised_missed(const struct raised *raised);
