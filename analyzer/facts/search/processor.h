/* The names that glibc gives this machine's processor. They choose the subfolders to search. */
#pragma once

#include "base/list.h"

/* The folders under glibc-hwcaps that it can run, the best first. */
string_list processor_levels(void);

/* The kernel's name for it: "x86_64". */
const char *processor_platform(void);
/* What glibc 2.26 and later may call it instead: "haswell". NULL when there is no such name. */
const char *processor_model(void);

/* The capabilities that named subfolders before glibc 2.37, the outermost first. */
string_list processor_legacy_capabilities(void);
