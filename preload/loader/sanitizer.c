#include "preload/runtime/system.h"

EXPORTED const char *__asan_default_options(void);

/* AddressSanitizer refuses to start behind a preload. The launcher says otherwise in ASAN_OPTIONS,
 * but a script may replace that. */
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
