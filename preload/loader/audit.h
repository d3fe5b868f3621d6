/* The tracer as an auditor: see rtld-audit(7). */
#pragma once

#include <stdbool.h>

bool audit_is_working(void);

/* What came with the program is loaded and relocated, and libc is set up. */
bool audit_has_started(void);

/* Start-up is over, and no preloaded copy came. */
bool audit_runs_alone(void);

/* The loader closes objects at exit too. Only those closed inside dlclose are news. */
void audit_count_closing(int change);
