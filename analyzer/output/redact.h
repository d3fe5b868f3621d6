/* --redact: takes user and host names, home paths, argument values and credentials out of text. */
#pragma once

#include "trace/trace.h"

#define REDACTED "<redacted>"

/* Knows the user, host and home of this process. */
struct redaction *redaction_create(void);

/* Neither the trace nor the current pool need outlive the call. */
void redaction_learn(struct redaction *redaction, const struct trace *trace);

const char *redaction_apply(const struct redaction *redaction, const char *text);

/* A command line as it may be shown: the program and the names of its options, with no value.
 * Unchanged when `redaction` is NULL. */
string_list redaction_command(const struct redaction *redaction, const string_list *command);
