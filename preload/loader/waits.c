#include "preload/loader/waits.h"

#include "preload/loader/next.h"
#include "preload/loader/objects.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/writer.h"

#include <sys/wait.h>

typedef int wait_function(void *, void *, void *, void *);

static void record_ending(int pid, int status)
{
    struct record_ended body = {.pid = (uint32_t)pid, .status = status};
    if (WIFEXITED(status) || WIFSIGNALED(status))
        record_write(RECORD_ENDED, &body, sizeof body, NULL, 0);
}

/* Before glibc 2.32 libpthread has both of these, and libc alone has the others. */
bool waits_is_namesake(enum call call, void *real)
{
    return call == CALL_WAIT && objects_at(real) != objects_at(next_definition(CALL_WAITPID));
}

wait_witness *waits_witness(enum call call, void *real)
{
    return waits_is_namesake(call, real) ? NULL : record_ending;
}

static int call_waitid(wait_function *real, void *const *arguments, wait_witness *witness)
{
    const siginfo_t *child = arguments[2];
    int result = real(arguments[0], arguments[1], arguments[2], arguments[3]);
    if (result != 0 || !child || !child->si_pid)
        return result;
    if (child->si_code == CLD_EXITED)
        witness(child->si_pid, W_EXITCODE(child->si_status, 0));
    else if (child->si_code == CLD_KILLED || child->si_code == CLD_DUMPED)
        witness(child->si_pid, W_EXITCODE(0, child->si_status));
    return result;
}

int waits_call(enum call call, void *real, void *const *arguments, wait_witness *witness)
{
    if (call == CALL_WAITID)
        return call_waitid(real, arguments, witness);
    void *passed[4];
    memcpy(passed, arguments, sizeof passed);
    void **status = &passed[call == CALL_WAITPID || call == CALL_WAIT4 ? 1 : 0];
    int unwanted_status = 0;
    if (!*status)
        *status = &unwanted_status;
    int pid = ((wait_function *)real)(passed[0], passed[1], passed[2], passed[3]);
    if (pid > 0)
        witness(pid, *(int *)*status);
    return pid;
}
