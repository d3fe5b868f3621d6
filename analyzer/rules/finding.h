/* What the rules conclude from a trace. The text is plain: renderers do the escaping. */
#pragma once

#include "trace/trace.h"

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

struct finding {
    const char *id;
    enum severity severity;
    const char *title;        /* one sentence that names the cause */
    const char *saw;          /* what the user saw */
    string_list because;      /* why; a line that starts with spaces is preformatted */
    const char *how;          /* how the environment got that way */
    const char *advice;       /* the fix in words, or what to know beside the commands */
    string_list fix_commands; /* shell lines, quoted, to run in order in one shell */
    const char *innocent;     /* usual suspects that are not the cause */
    string_list evidence;     /* further facts, for -v */
    load_list cited_loads;    /* the failed loads that it explains */
};
typedef LIST(struct finding) finding_list;

/* The root cause first. */
finding_list rules_diagnose(const struct trace *trace);
