/* What the rules conclude from a trace. The text is plain: renderers do the escaping. */
#pragma once

#include "blame/fault.h"
#include "fix/fix.h"

struct finding {
    const char *id;
    const struct trace *trace;
    struct finding *earlier; /* of its rule's findings */
    int place;               /* among them */
    struct fault fault;
    /* It would explain any fault of its subjects, and takes their severity. It is dropped when
     * there is none, unless it has a harm of its own. */
    bool is_cause;
    enum severity severity; /* this and the next two are set from the fault, never by a rule */
    bool is_inferred;       /* an error only because the run failed, and nothing points elsewhere */
    const char *saw;        /* what the user saw */
    const char *title;      /* one sentence that names the cause */
    string_list because;    /* why; a line that starts with spaces is preformatted */
    const char *how;        /* how the environment got that way */
    struct fix fix;         /* rendered once the findings are merged */
    const char *innocent;   /* usual suspects that are not the cause */
    string_list evidence;   /* further facts, for -v */
};
typedef LIST(struct finding) finding_list;

/* The root cause first. */
finding_list rules_diagnose(const struct trace *trace);

/* Every id that a finding can have. */
string_list rules_finding_ids(void);

/* The whole fix as one string that can be pasted into a shell: the commands, a line each, or the
 * advice where there is no command. NULL when there is neither. */
const char *finding_fix_text(const struct finding *finding);

/* True when no error or warning cites this failed load. */
bool findings_call_harmless(const finding_list *findings, const struct load *load);
