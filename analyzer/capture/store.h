/* Where traces are kept, and how commands find and open them. */
#pragma once

#include "trace/trace.h"

/* The trace files that arguments name: a file itself, the traces in a directory, and with no
 * argument the latest. Dies with a message when there is none. */
string_list store_find(int count, char **arguments);

/* Reads a trace, or dies with a message. Finishes one that a killed launcher left. */
struct trace *store_open(const char *path);

/* `store_open` on the one trace that `argument` names; the latest for NULL. */
struct trace *store_open_one(const char *argument);
