/* The tracer as an auditor: see rtld-audit(7). */
#pragma once

/* The loader closes objects at exit too. Only those closed inside dlclose are news. */
void audit_count_closing(int change);
