/* What a rule found wrong, and the one function that says how much it mattered. */
#pragma once

#include "blame/impact.h"

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

/* What the rule can tell without knowing how the run ended. */
enum harm {
    HARM_NONE,     /* a note, unless an error bears its signs */
    HARM_UNTIDY,   /* common where all works: a note, unless it is on the failure's path */
    HARM_DOUBTFUL, /* a refusal that programs recover from: a note, unless they die in silence */
    HARM_LATENT,   /* a warning, unless an error bears its signs */
    HARM_REAL,     /* the run met it: a warning, and a suspect of a failure that says little */
    HARM_GRAVE,    /* few runs get past it: a suspect of any failure but the program's own */
    HARM_FATAL,    /* it was seen to end the run, or the rule knows of it only from an error */
    HARM_UNKNOWN,  /* only where the failure arose: reported when nothing else is blamed */
};

enum subject_kind {
    SUBJECT_FILE,    /* a real path */
    SUBJECT_FOLDER,  /* the real path of what Python imports */
    SUBJECT_PACKAGE, /* a package's record */
    SUBJECT_TOPIC,   /* any other text that faults with one cause share */
};

struct subject {
    enum subject_kind kind;
    const char *key;
};
typedef LIST(struct subject) subject_list;

struct fault {
    enum harm harm;
    subject_list subjects;         /* what is at fault */
    load_list loads;               /* the failed loads that it explains */
    const char *signs;             /* the messages that it gives rise to, for text_matches_any */
    const struct run_error *error; /* one that came of it, where patterns are too blunt to tell */
    bool denies_gpu;               /* the program asked for a GPU, and this stood in the way */
};

/* What ties a fault to the failure. The later is the firmer. */
enum tie {
    TIE_NONE,
    TIE_LAST_RESORT,
    TIE_COINCIDENCE, /* the run failed, and nothing points elsewhere */
    TIE_LIKELIHOOD,  /* the same, of a grave fault */
    TIE_LAST_TRIED,  /* the same, of the load that came just before the error */
    TIE_PATH,        /* the error passed through it or names it */
    TIE_PROOF,       /* the error bears its signs, or it took a GPU that was there */
};

struct blame {
    enum tie tie;
    const char *saw; /* what the user saw of it, if it is to blame */
};

struct blame blame_for(const struct trace *trace, const struct fault *fault);

/* A fault is an error only if its tie is at least `firmest`: that of the run's best suspect, or
 * TIE_NONE to judge it alone. */
enum severity blame_severity(const struct fault *fault, enum tie tie, enum tie firmest);

bool fault_concerns(const struct fault *fault, enum subject_kind kind, const char *key);

/* "note", "warning" or "error". */
const char *severity_name(enum severity severity);
