/* Keeps the secrets of the environment out of a trace, where an argument or an error repeats one.
 */
#pragma once

#include "trace/trace.h"

/* Fingerprints of the values of those NAME=value entries that are named like a secret, as text.
 * It can lie beside the records for whoever finishes the trace, who may have another environment.
 */
const char *tokens_fingerprint(string_list entries);

/* Puts $NAME wherever the trace has such a value, other than in a path. */
void tokens_hide(struct trace *trace, const char *fingerprints);
