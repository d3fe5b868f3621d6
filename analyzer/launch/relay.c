#include "launch/relay.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/list.h"

enum {
    LINGERING_AFTER_MS = 200,
    /* A shell's `fg` hands the terminal to a running job without a signal. */
    TERMINAL_CHECK_MS = 200,
};

void relay_raise(int signal_number)
{
    sigset_t just_this, previous_mask;
    sigemptyset(&just_this);
    sigaddset(&just_this, signal_number);
    signal(signal_number, SIG_DFL);
    /* Raised while blocked, it merges with one that is already pending. */
    kill(getpid(), signal_number);
    sigprocmask(SIG_UNBLOCK, &just_this, &previous_mask);
    sigprocmask(SIG_SETMASK, &previous_mask, NULL);
}

static void pass_on(struct relay *relay, const siginfo_t *received)
{
    int number = received->si_signo;
    pid_t program = relay->program;
    bool sent_to_group = witness_saw(&relay->witnesses.inside, number);
    if (number == SIGCONT && received->si_pid && received->si_pid == relay->witnesses.inside.pid)
        return;
    if (number == SIGCONT && relay->group.is_split)
        group_lend_terminal(&relay->group, program);
    if (!sent_to_group && received->si_code == SI_QUEUE)
        sigqueue(program, number, received->si_value);
    else if (!sent_to_group)
        kill(program, number);
    else if (relay->group.is_led && getpgid(program) == program &&
             !witness_saw(&relay->witnesses.outside, number))
        killpg(program, number);
}

static bool is_pending(int signal_number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal_number);
}

/* A shell waits for this process, so it has to stop when the program does. */
static void follow_stop(struct relay *relay, int signal_number)
{
    if (group_caused_stop(&relay->group, relay->program, signal_number)) {
        killpg(relay->program, SIGCONT);
    } else if (!is_pending(SIGCONT)) {
        witness_wake_with_program(&relay->witnesses.inside);
        relay_raise(signal_number);
    }
}

/* Any other child is reaped too: a container's first process inherits every orphan. */
static bool program_ended(struct relay *relay, int *status)
{
    for (pid_t changed; (changed = waitpid(-1, status, WNOHANG | WUNTRACED));) {
        if (changed < 0)
            die_errno("cannot wait for the program");
        if (changed != relay->program)
            continue;
        if (!WIFSTOPPED(*status))
            return true;
        follow_stop(relay, WSTOPSIG(*status));
    }
    return false;
}

/* 0 when none came in that time, or this process was stopped meanwhile. */
static int next_signal(int timeout_ms, siginfo_t *received)
{
    sigset_t every_signal;
    sigfillset(&every_signal);
    struct timespec timeout = {.tv_nsec = timeout_ms * NANOSECONDS_PER_MILLISECOND};
    int number = sigtimedwait(&every_signal, received, timeout_ms ? &timeout : NULL);
    return number < 0 ? 0 : number;
}

static pid_t start_lingering_work(const struct relay *relay)
{
    pid_t pid = fork();
    if (pid == 0) {
        relay->on_lingering(relay->context);
        _exit(0);
    }
    return pid;
}

int relay_until_exit(struct relay *relay)
{
    bool watches_terminal = relay->group.is_split && relay->group.terminal >= 0;
    bool told_to_end = false;
    pid_t worker = 0;
    int status;
    while (!program_ended(relay, &status)) {
        siginfo_t received;
        bool may_linger = told_to_end && !worker;
        int idle_ms = watches_terminal ? TERMINAL_CHECK_MS : 0;
        int number = next_signal(may_linger ? LINGERING_AFTER_MS : idle_ms, &received);
        if (number && number != SIGCHLD) {
            told_to_end |= number == SIGTERM || number == SIGHUP;
            pass_on(relay, &received);
        } else if (!number && may_linger) {
            worker = start_lingering_work(relay);
        } else if (watches_terminal && group_lend_terminal(&relay->group, relay->program)) {
            /* A child of the program may have stopped for want of it. */
            killpg(relay->program, SIGCONT);
        }
    }
    group_take_terminal_back(&relay->group, relay->program);
    witnesses_dismiss(&relay->witnesses, relay->program);
    if (worker > 0)
        waitpid(worker, NULL, 0);
    return status;
}

void relay_release_signals(void)
{
    static const int released[] = {SIGINT, SIGALRM};
    sigset_t signals;
    sigemptyset(&signals);
    array_each (number, released) {
        sigaddset(&signals, *number);
        /* Ignoring a signal discards a pending one. */
        signal(*number, signal(*number, SIG_IGN));
    }
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
