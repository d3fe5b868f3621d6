#include "launch/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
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

static void watch_program(int channel, pid_t launcher, pid_t program)
{
    while (!has_input(channel, WATCH_INTERVAL_MS)) {
        struct pool *pool = pool_create(), *outer = pool_use(pool);
        if (!proc_is_stopped(program))
            kill(launcher, SIGCONT);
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

static void introduce(int channel)
{
    send(channel, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL);
}

/* False once the launcher has dismissed it, or is gone. */
static bool answer(int channel, pid_t launcher, pid_t program)
{
    unsigned char request;
    if (read(channel, &request, 1) != 1)
        return false;
    if (request == WATCH_PROGRAM)
        watch_program(channel, launcher, program);
    else
        send(channel, &(bool){take_pending(request)}, 1, MSG_NOSIGNAL);
    return true;
}

static _Noreturn void serve_inside(int channel, pid_t launcher, pid_t program)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    introduce(channel);
    while (answer(channel, launcher, program))
        continue;
    _exit(0);
}

static void repeat_stop(int child_events, pid_t inside, pid_t program)
{
    struct signalfd_siginfo event;
    siginfo_t stopped = {0};
    if (read(child_events, &event, sizeof event) > 0 &&
        waitid(P_PID, (id_t)inside, &stopped, WSTOPPED | WNOHANG) == 0 && stopped.si_pid)
        killpg(program, SIGSTOP);
}

static _Noreturn void serve_outside(int channel, pid_t inside, pid_t launcher, pid_t program)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    struct pollfd inputs[] = {{.fd = channel, .events = POLLIN},
                              {.fd = signalfd(-1, &child_signal, 0), .events = POLLIN}};
    setpgid(0, 0);
    introduce(channel);
    do {
        if (poll(inputs, ARRAY_COUNT(inputs), -1) > 0 && inputs[1].revents)
            repeat_stop(inputs[1].fd, inside, program);
    } while (!has_input(channel, 0) || answer(channel, launcher, program));
    int status;
    if (kill(inside, SIGCONT) == 0 && waitpid(inside, &status, 0) == inside && WIFSIGNALED(status))
        killpg(program, SIGKILL);
    _exit(0);
}

static struct witness meet(const int ends[2])
{
    close(ends[1]);
    struct witness witness = {.channel = ends[0]};
    if (read(witness.channel, &witness.pid, sizeof witness.pid) != sizeof witness.pid)
        witness.pid = 0;
    return witness;
}

struct witnesses witnesses_start(pid_t program, bool program_has_group)
{
    int inside[2] = {-1, -1}, outside[2] = {-1, -1};
    pid_t launcher = getpid();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, inside) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, outside) != 0 || fork() != 0)
        return (struct witnesses){meet(inside), meet(outside)};

    close(inside[0]);
    close(outside[0]);
    close(STDERR_FILENO);
    take_another_name();
    pid_t child = program_has_group ? fork() : 0;
    close(child > 0 ? inside[1] : outside[1]);
    if (child > 0)
        serve_outside(outside[1], child, launcher, program);
    serve_inside(inside[1], launcher, program);
}

/* It ends by itself: the outside one would take a SIGKILL for one that was sent to the job. */
static void dismiss(struct witness *witness)
{
    shutdown(witness->channel, SHUT_RDWR);
    close(witness->channel);
    if (witness->pid > 0)
        kill(witness->pid, SIGCONT);
    *witness = (struct witness){.channel = -1};
}

void witnesses_dismiss(struct witnesses *witnesses)
{
    pid_t child = witnesses->outside.pid ? witnesses->outside.pid : witnesses->inside.pid;
    dismiss(&witnesses->inside);
    dismiss(&witnesses->outside);
    if (child)
        waitpid(child, NULL, 0);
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
    dismiss(witness);
    return false;
}

void witness_wake_with_program(const struct witness *witness)
{
    ask(witness, WATCH_PROGRAM);
}
