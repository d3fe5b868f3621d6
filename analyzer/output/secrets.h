/* Which parts of a trace are private. */
#pragma once

#include "trace/trace.h"

/* The length of the "--name", "--name=" or "-x" that an argument starts with. The rest is value. */
size_t secrets_option_length(const char *argument);

/* Each text of the trace in which the program may echo a secret, such as an error's message. */
string_list secrets_sayings(const struct trace *trace);

/* Each value in the arguments of the run's processes, and each piece of one that a program may
 * echo alone: a line, a quoted string, a file name, something that looks like a key. Also the
 * credentials in `sayings`. */
string_list secrets_in_trace(const struct trace *trace, const string_list *sayings);

/* The names and versions of the run's packages and programs, and the folders inside packages. As
 * a value, as in `--device cuda`, such a word gives nothing away. */
struct map secrets_public_words(const struct trace *trace);
bool secrets_is_public(const struct map *public_words, const char *word);
