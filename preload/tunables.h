/* How the tracer spells its own reserve of static TLS, so that it is never taken for the user's.
 * Eight hexadecimal digits follow. */
#pragma once

#include "preload/record.h"

#define STATIC_TLS_OWN_SETTING STATIC_TLS_TUNABLE "=0x00"
