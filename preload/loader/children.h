/* Notes a program that is about to run where the tracer cannot follow. The call is not changed. */
#pragma once

#include "preload/loader/calls.h"

/* `call` is one of the exec, posix_spawn and setuid families. Safe in the child of a vfork. */
void children_note(enum call call, void *const *arguments);
