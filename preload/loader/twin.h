/* A process can hold several copies of the tracer: one preloaded and one as the auditor, and more
 * when cudatrace runs inside cudatrace. One of them does all the work and keeps all the state: the
 * first auditor, or else the first preloaded copy. The others only pass calls on. */
#pragma once

#include "preload/loader/calls.h"
#include "preload/loader/image.h"
#include "preload/runtime/system.h"

#define TWIN_SYMBOL "cudatrace_twin"
enum {
    TWIN_VERSION = 2
};

/* Exported, so that copies can recognise each other. The auditor writes to it before the copy
 * that holds it is relocated, so it has no initial pointers. */
struct twin {
    uint32_t version;
    struct outcome (*auditor)(enum call call, void *const *arguments, const void *caller);
};
extern EXPORTED struct twin cudatrace_twin;

enum role {
    ROLE_UNDECIDED,
    ROLE_IDLE,
    ROLE_PRELOAD,
    ROLE_AUDITOR,
};

/* Starts a preloaded copy at its first use, which can be well before its constructor. */
enum role twin_role(void);
/* What the loader passed to an auditor's constructor. */
struct start_block {
    char *const *arguments;
    char *const *environment;
};
struct start_block twin_start_block(void);

/* False when no cudatrace is watching, or an earlier auditor does the work. */
bool twin_start_auditor(const struct link_map *program);
