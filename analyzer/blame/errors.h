/* The Python errors of a run, one for each link of a chain, and how much each gives away. */
#pragma once

#include "base/path.h"
#include "base/pool.h"
#include "base/query.h"
#include "base/text.h"
#include "graph/errors.h"
#include "graph/graph.h"
#include "knowledge/components.h"
#include "trace/torch.h"

/* The later tells more. */
enum error_kind {
    ERROR_PASSED_ON, /* it says only that something else failed */
    ERROR_PLAIN,     /* nothing shows what it is about */
    ERROR_OWN,       /* about the program's logic or data */
    ERROR_TELLING,   /* about libraries or the GPU, or raised while a package was imported */
};

struct run_error {
    const char *type;
    const char *message;
    const char *file; /* where it was raised */
    python_frame_list frames;
    int process;
    const struct python_exception *chain;
    const struct run_error *seen; /* itself, or the wrapper that hid it from the user */
    enum error_kind kind;
    string_list files;  /* of its traceback, the innermost last */
    const char *import; /* the innermost installed file that was being imported, or NULL */
    const char *source; /* real: the file that raised it, or asked a module for what it lacks */
    struct miss miss;
    bool is_about_data;    /* it quotes a key or a file name, in which any word can occur */
    bool is_of_absence;    /* a name never got its value, as after an import that failed */
    bool is_out_of_memory; /* a framework could not have what the program asked for */
};
typedef LIST(const struct run_error) run_error_list;

/* The links of a chain, the innermost first. A traceback that a message quotes, as a worker's
 * parent does, is a link too. An interruption has none. */
run_error_list errors_of_chain(const struct trace *trace, int process,
                               const struct python_exception *chain);

/* "Type: how the message begins", as the user saw it; NULL for NULL. */
const char *error_text(const struct run_error *error);
const char *exception_text(const struct python_exception *exception);

/* Its type or message holds `clue`, in any case. */
bool error_holds(const struct run_error *error, const char *clue);

/* Python's own or a package's, and so not the user's. */
bool source_is_installed(const char *path);
/* The name that a file in site-packages is imported under; NULL for any other file. */
const char *source_import_name(const char *path);
