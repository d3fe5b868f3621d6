/* Under an auditor, the loader sizes each thread's static TLS before it has seen the program's
 * libraries, and those with initial-exec TLS must fit in a reserve. The launcher adds a small one,
 * since it comes out of every thread's stack. A program that needs more, as ThreadSanitizer does,
 * would not start: the auditor executes it afresh with enough, before any of its code has run.
 * No reserve helps a variable that is aligned more strictly than the block: that program is
 * executed afresh without the auditor. */
#pragma once

#include "preload/loader/objects.h"
#include "preload/loader/twin.h"

/* For each object that is loaded with the program. Returns when it fits, or cannot be helped. */
void static_tls_make_room(struct object *object, struct start_block start);
