/* The static TLS that the tracer adds through GLIBC_TUNABLES, for the reason that static_tls.h
 * gives. It is only a loan for start-up: left in place, it would let a dlopen succeed that fails
 * untraced with "cannot allocate memory in static TLS block". */
#pragma once

#include <stddef.h>

#define TUNABLES_VARIABLE "GLIBC_TUNABLES"

/* How much the program's libraries can take under the auditor, at no cost to a later dlopen. */
size_t tls_reserve_size(char *const *environment);

/* An environment entry that adds `bytes` to the reserve, or NULL. */
char *tls_reserve_enlarged(char *const *environment, size_t bytes);

/* For when the program's libraries are relocated. Leaves dlopen the room that it has untraced. */
void tls_reserve_give_back(char *const *environment);
