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

static void introduce(int channel, pid_t witness)
{
    send(channel, &witness, sizeof witness, MSG_NOSIGNAL);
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

static void serve(int channel, pid_t launcher, pid_t program)
{
    while (answer(channel, launcher, program))
        continue;
}

static pid_t find_member(pid_t group, pid_t likely)
{
    struct pool *pool = pool_create(), *outer = pool_use(pool);
    pid_t member = proc_group_member(group, likely);
    pool_use(outer);
    pool_destroy(pool);
    return member;
}

/* Workers that outlive the program are still ended through the job's group. */
static void relay_to_leftovers(pid_t program)
{
    sigset_t relayed;
    sigfillset(&relayed);
    sigdelset(&relayed, SIGCONT);
    struct timespec interval = {.tv_nsec = WATCH_INTERVAL_MS * NANOSECONDS_PER_MILLISECOND};
    for (pid_t member = program; (member = find_member(program, member));) {
        int signal_number = sigtimedwait(&relayed, NULL, &interval);
        if (signal_number > 0)
            killpg(program, signal_number);
    }
}

/* Returns in the inside witness. This process stays as its parent, and repeats on the program's
 * group the signals that nobody can catch. In the job's session it would keep the job's group from
 * being orphaned, which is when the kernel hangs up on a stopped job. */
static void leave_a_guard(int channel, pid_t program)
{
    proc_close_all_but(channel);
    pid_t inside = fork();
    if (inside < 0)
        _exit(0);
    if (inside == 0)
        return;
    setsid();
    introduce(channel, inside);
    close(channel);
    int status;
    while (waitpid(inside, &status, WUNTRACED | WCONTINUED) == inside && !WIFEXITED(status))
        killpg(program, WIFSTOPPED(status) ? SIGSTOP : WIFCONTINUED(status) ? SIGCONT : SIGKILL);
    _exit(0);
}

/* In the new process `child` is 0, and `channel` is its end. */
static struct witness fork_witness(void)
{
    int ends[2] = {-1, -1};
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    close(ends[child ? 1 : 0]);
    struct witness witness = {.child = child, .channel = ends[child ? 0 : 1]};
    if (!child) {
        close(STDERR_FILENO);
        take_another_name();
    } else if (read(witness.channel, &witness.pid, sizeof witness.pid) != sizeof witness.pid) {
        witness.pid = 0;
    }
    return witness;
}

static struct witness start_inside(pid_t launcher, pid_t program, bool program_has_group)
{
    struct witness witness = fork_witness();
    if (witness.child)
        return witness;
    if (program_has_group)
        leave_a_guard(witness.channel, program);
    else
        introduce(witness.channel, getpid());
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    serve(witness.channel, launcher, program);
    if (program_has_group)
        relay_to_leftovers(program);
    _exit(0);
}

static struct witness start_outside(pid_t launcher, pid_t program, pid_t inside)
{
    struct witness witness = fork_witness();
    if (witness.child)
        return witness;
    setpgid(0, 0);
    introduce(witness.channel, getpid());
    serve(witness.channel, launcher, program);
    /* A launcher that was killed while the job was stopped could not wake it. */
    if (inside)
        kill(inside, SIGCONT);
    _exit(0);
}

struct witnesses witnesses_start(pid_t program, bool program_has_group)
{
    struct witnesses witnesses = {.inside = start_inside(getpid(), program, program_has_group),
                                  .outside = {.channel = -1}};
    if (program_has_group)
        witnesses.outside = start_outside(getpid(), program, witnesses.inside.pid);
    return witnesses;
}

/* It ends by itself: the guard would take a SIGKILL for one that was sent to the job. */
static void dismiss(struct witness *witness, bool awaits_end)
{
    shutdown(witness->channel, SHUT_RDWR);
    close(witness->channel);
    if (witness->pid > 0)
        kill(witness->pid, SIGCONT);
    if (awaits_end && witness->child > 0 && kill(witness->child, SIGCONT) == 0)
        waitpid(witness->child, NULL, 0);
    *witness = (struct witness){.channel = -1};
}

void witnesses_dismiss(struct witnesses *witnesses, pid_t program)
{
    bool has_leftovers =
        witnesses->inside.pid != witnesses->inside.child && killpg(program, 0) == 0;
    dismiss(&witnesses->outside, true);
    dismiss(&witnesses->inside, !has_leftovers);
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
    dismiss(witness, false);
    return false;
}

void witness_wake_with_program(const struct witness *witness)
{
    ask(witness, WATCH_PROGRAM);
}
