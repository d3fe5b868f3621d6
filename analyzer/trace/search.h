/* How the loader came to a file, and what it would have done under another search path. */
#pragma once

#include "trace/schema.h"

enum found_by {
    FOUND_BY_UNKNOWN,
    FOUND_BY_RPATH,
    FOUND_BY_LD_LIBRARY_PATH,
    FOUND_BY_RUNPATH,
    FOUND_BY_LD_SO_CACHE,
    FOUND_BY_DEFAULT_PATH,
    FOUND_BY_PATH,
    FOUND_BY_LD_PRELOAD,
};

/* One place that the loader looked. The auditor cannot tell RPATH from RUNPATH: folding says
 * RUNPATH for both, and the search model settles it. */
struct search_step {
    const char *path;
    enum found_by rule;
    const char *tag_owner; /* the file whose RPATH or RUNPATH named the place */
};
typedef LIST(struct search_step) search_step_list;

/* Why another copy of a library did not load. */
enum rival_loss {
    LOST_UNKNOWN,
    LOST_SEARCHED_LATER, /* the search would have come to it after the winner */
    LOST_NOT_SEARCHED,   /* no searched place holds it under the name that was asked for */
    LOST_OTHER_SONAME,   /* it cannot answer to that name: another major version */
    LOST_TO_PATH,        /* the winner was opened by its path, so nothing was searched */
    LOST_TO_PRELOAD,     /* the winner was in LD_PRELOAD */
    LOST_TO_EARLIER,     /* a later search would have found it, but the winner was loaded by then */
    LOST_OTHER_MACHINE,  /* built for another architecture, so the loader passes over it */
    LOST_ALSO_LOADED,    /* it did load too, in this or another process */
};

enum path_change {
    CHANGE_DROP_LIBRARY_PATH,
    CHANGE_DROP_PRELOAD,
    CHANGE_ADD_LIBRARY_PATH, /* in front */
    CHANGE_ADD_PRELOAD,      /* in front */
};

/* The loads of a process, run again through the search model with one variable changed. */
struct replay {
    enum path_change change;
    string_list entries; /* those dropped, as they were written, or those added */
    const char *value;   /* of the variable after the change; NULL when nothing is left */
    const char *name;    /* the library in question */
    const char *before;  /* its copy that loaded without the change, if one did */
    const char *path;    /* its copy that loads with it */
    bool resolves;       /* the failed load then links, and all that loaded before still does */
    const char *set_in;  /* a start-up file or activate.d script that sets a dropped entry */
    int set_at_line;
};
typedef LIST(struct replay) replay_list;

/* "LD_LIBRARY_PATH" or "LD_PRELOAD". */
const char *replay_variable(const struct replay *replay);
bool replay_drops(const struct replay *replay);

extern const struct enum_names found_by_names, rival_loss_names;
extern const struct schema search_step_schema, replay_schema;
