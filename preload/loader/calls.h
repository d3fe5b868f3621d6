/* The functions that the tracer stands in front of. Shared with entry.S. The numbers pass between
 * two copies of the tracer: a change needs a new TWIN_VERSION. */
#pragma once

#define EACH_CALL(X)            \
    X(0, DLOPEN, dlopen)        \
    X(1, DLMOPEN, dlmopen)      \
    X(2, DLSYM, dlsym)          \
    X(3, DLERROR, dlerror)      \
    X(4, DLCLOSE, dlclose)      \
    X(5, DLADDR, dladdr)        \
    X(6, DLADDR1, dladdr1)      \
    X(7, EXECVE, execve)        \
    X(8, EXECV, execv)          \
    X(9, EXECVP, execvp)        \
    X(10, EXECVPE, execvpe)     \
    X(11, EXECL, execl)         \
    X(12, EXECLP, execlp)       \
    X(13, SPAWN, posix_spawn)   \
    X(14, SPAWNP, posix_spawnp) \
    X(15, SETUID, setuid)       \
    X(16, SETEUID, seteuid)     \
    X(17, SETREUID, setreuid)   \
    X(18, SETRESUID, setresuid) \
    X(19, WAIT, wait)           \
    X(20, WAITPID, waitpid)     \
    X(21, WAIT3, wait3)         \
    X(22, WAIT4, wait4)         \
    X(23, WAITID, waitid)       \
    X(24, GMON_START, __gmon_start__)

#ifndef __ASSEMBLER__

#include <stdbool.h>

#define CALL_ENUMERATOR(number, id, name) CALL_##id = (number),
enum call {
    EACH_CALL(CALL_ENUMERATOR) CALL_COUNT
};

/* What a stub does next: it jumps to `target` with the caller's arguments and return address
 * untouched, or, when there is none, it returns `result`. */
struct outcome {
    void *target;
    void *result;
};

/* Every stub calls this, with the six integer argument registers. */
struct outcome call_enter(enum call call, void *const *arguments, const void *caller);
/* The same, in the copy of the tracer that does the work. For a wait it may give both a target and
 * a result, which is then the wait_witness. */
struct outcome call_handle(enum call call, void *const *arguments, const void *caller);

/* CALL_COUNT when no stub has that name. */
enum call call_named(const char *name);
const char *call_name(enum call call);
void *call_stub(enum call call);
/* dlopen and its kin. */
bool call_is_loader(enum call call);

#endif
