/* The folder that one run's processes append their records to. */
#pragma once

#include <stdbool.h>

#include "trace/trace.h"

/* Makes a spool that counts as in use until this process ends. NULL, with errno, on failure. */
const char *spool_create(const char *scratch);

/* For whoever finishes the trace: see tokens_fingerprint. NULL when none were left. */
void spool_leave_fingerprints(const char *spool, const char *fingerprints);
const char *spool_fingerprints(const char *spool);

/* True for a spool of this user's. A trace from elsewhere may name any folder. */
bool spool_exists(const char *spool);
bool spool_is_in_use(const char *spool);

/* Folds the records so far into `trace`. */
void spool_fold(const char *spool, struct trace *trace);

void spool_remove(const char *spool);
