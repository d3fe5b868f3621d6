/* The Python errors of a run, one for each link of a chain, and how much each gives away. */
#pragma once

#include "trace/trace.h"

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
    enum error_kind kind;
    int process;
    const struct python_exception *chain;
    const struct run_error *seen; /* itself, or the wrapper that hid it from the user */
};
typedef LIST(const struct run_error) run_error_list;

/* Adds the links of a chain, the innermost first. A traceback that a message quotes, as a worker's
 * parent does, is a link too. An interruption adds none. */
void errors_add_chain(run_error_list *errors, int process, const struct python_exception *chain);

/* "Type: how the message begins", as the user saw it; NULL for NULL. */
const char *error_text(const struct run_error *error);
const char *exception_text(const struct python_exception *exception);

/* Its type or message holds `clue`, in any case. */
bool error_holds(const struct run_error *error, const char *clue);

/* It quotes a key or a file name of the program's own, in which any word can occur. */
bool error_is_about_data(const struct run_error *error);

/* A name was never given its value, as happens after an import that failed. */
bool error_is_of_absence(const struct run_error *error);

/* A framework could not have the memory that the program asked for. */
bool error_is_out_of_memory(const struct run_error *error);

/* The files of its traceback, the innermost last. */
string_list error_files(const struct run_error *error);

/* The innermost installed file that was being imported; NULL when none was. */
const char *error_import(const struct run_error *error);

/* Python's own or a package's, and so not the user's. */
bool source_is_installed(const char *path);
/* The name that a file in site-packages is imported under; NULL for any other file. */
const char *source_import_name(const char *path);
