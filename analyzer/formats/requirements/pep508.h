/* Python's dependency specifiers (PEP 508): "numpy[x] (>=1.21) ; python_version < '3.12'". */
#pragma once

#include "base/list.h"
#include "formats/requirements/fit.h"

struct pep508 {
    const char *name;       /* normalized */
    string_list extras;     /* normalized */
    const char *specifiers; /* without spaces; empty for any version, and with a URL */
    const char *url;
    const char *marker; /* NULL when it always applies */
};

/* The name is NULL when `text` does not begin with one. */
struct pep508 pep508_parse(const char *text);

/* The CPython on Linux that a marker is about. NULL is unknown, but for `extra`, where it is none.
 */
struct marker_facts {
    const char *python_version; /* "3.11.9", or "3.11" when no more is known */
    const char *machine;
    const char *kernel;
    const char *extra;
};

/* FIT_YES for NULL. */
enum fit pep508_marker_holds(const char *marker, const struct marker_facts *facts);

/* The first extra that a marker names, normalized; or NULL. */
const char *pep508_marker_extra(const char *marker);
