/* Only listed variables are recorded, but a shell copies others into command lines and a program
 * into its error messages. */
#pragma once

#include "trace/trace.h"

/* In arguments and exceptions, puts "$NAME" for the value of each variable among `entries`
 * (NAME=value) whose name says that it is a secret. */
void tokens_hide(struct trace *trace, string_list entries);
