/* The Python errors of a run, for what they say that an import missed. */
#pragma once

#include "trace/trace.h"

/* Both are NULL for an error of any other kind. */
struct miss {
    const char *module; /* that was not found or, with `name`, that lacks it */
    const char *name;
};

struct miss miss_parse(const char *message);
/* The whole name of what was missed: "torchvision._C". */
const char *miss_whole(struct miss miss);
/* Its last part: "_C". */
const char *miss_last(struct miss miss);

/* Whether a message has that very version in it, as a word. */
bool message_has_version(const char *message, const char *version);
/* The range that a message asks for in place of the version that it found: ">=2.0.0rc4,<2.2.0".
 * NULL when it spells none that leaves that version out. */
const char *message_range(const char *message, const char *found);

/* The file that asked: the innermost, but for a module's own __getattr__. */
const char *frames_caller(const python_frame_list *frames);

/* One exception, or one link of its chain. */
struct raised {
    const struct python *python;
    const char *type;
    const char *message;
    python_frame_list frames; /* an old trace has only the innermost */
    struct miss miss;
};
typedef LIST(struct raised) raised_list;

/* Those that were uncaught or shown, with their causes. */
raised_list errors_raised(const struct trace *trace);
