/* Calls of dlopen. A stub never sees one return, so each thread's latest stays open until that
 * thread calls the loader again. */
#pragma once

#include "preload/record.h"

#include <stdbool.h>

void attempt_begin(const char *name, int mode, bool other_namespace, const void *caller);
/* `error` is what dlerror gave the program, or NULL. */
void attempt_end(const char *error);

/* True, once, when this thread's attempt may have loaded something that no scan has seen. */
bool attempt_take_unscanned(void);
/* Whether any thread may be inside dlopen, at a point where it can still fail. */
bool attempts_may_be_running(void);

/* A program that makes the same call for a week must not fill the records: after a few times,
 * with no new file loaded in between, the call and all that follows from it go unrecorded. */
bool attempt_is_repeat(void);
void attempts_forget_repeats(void);

/* The file that a name with a slash leads to, when the object opened as `requester` asks. */
struct record_identity attempt_path_identity(const char *name, const char *requester);
