#include "launch/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "os/disk.h"
#include "os/proc.h"

enum {
    WATCH_PROGRAM = 0, /* any other request is a signal's number */
    /* A scheduler signals a job's processes one by one. */
    ARRIVAL_SPREAD_MS = 20,
    WATCH_INTERVAL_MS = 100,
    ANSWER_TIMEOUT_MS = 5000,
};

static bool has_input(int channel, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, timeout_ms) > 0;
}

static bool take_pending(int signal_number)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal_number);
    struct timespec spread = {.tv_nsec = ARRIVAL_SPREAD_MS * NANOSECONDS_PER_MILLISECOND};
    return sigtimedwait(&wanted, NULL, &spread) == signal_number;
}

static void watch_program(int channel, pid_t program)
{
    while (!has_input(channel, WATCH_INTERVAL_MS)) {
        struct pool *pool = pool_create(), *outer = pool_use(pool);
        if (!proc_is_stopped(program))
            kill(getppid(), SIGCONT);
        pool_use(outer);
        pool_destroy(pool);
    }
}

/* Or `pkill cudatrace` would reach it, and look like a signal to the whole job. */
static void take_another_name(void)
{
    static const char name[] = "signal-witness";
    prctl(PR_SET_NAME, name);
    size_t size;
    if (!disk_read("/proc/self/cmdline", &size))
        return;
    memset(program_invocation_name, 0, size);
    if (size >= sizeof name)
        memcpy(program_invocation_name, name, sizeof name);
}

static _Noreturn void serve(int channel, pid_t program)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDERR_FILENO);
    take_another_name();
    for (unsigned char request; read(channel, &request, 1) == 1;) {
        if (request == WATCH_PROGRAM)
            watch_program(channel, program);
        else
            send(channel, &(bool){take_pending(request)}, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

struct witness witness_start(pid_t program)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    close(ends[pid ? 1 : 0]);
    if (pid == 0)
        serve(ends[1], program);
    return (struct witness){pid, ends[0]};
}

static bool ask(const struct witness *witness, unsigned char request)
{
    return witness->pid > 0 && send(witness->channel, &request, 1, MSG_NOSIGNAL) == 1;
}

bool witness_saw(struct witness *witness, int signal_number)
{
    bool saw;
    if (ask(witness, (unsigned char)signal_number) &&
        has_input(witness->channel, ANSWER_TIMEOUT_MS) && read(witness->channel, &saw, 1) == 1)
        return saw;
    witness_dismiss(witness);
    return false;
}

void witness_wake_with_program(const struct witness *witness)
{
    ask(witness, WATCH_PROGRAM);
}

void witness_dismiss(struct witness *witness)
{
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
    close(witness->channel);
    *witness = (struct witness){-1, -1};
}
