#include "launch/relay.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/list.h"

enum {
    LINGERING_AFTER_MS = 200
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
    if (number == SIGCONT && received->si_pid == relay->witness.pid) {
        witness_saw(&relay->witness, SIGCONT);
        return;
    }
    bool sent_to_group = witness_saw(&relay->witness, number);
    if (sent_to_group && getpgid(relay->program) == getpgrp())
        return;
    if (received->si_code == SI_QUEUE)
        sigqueue(relay->program, number, received->si_value);
    else
        kill(relay->program, number);
}

/* A shell waits for this process, so it has to stop when the program does. */
static bool program_ended(struct relay *relay, int *status)
{
    pid_t changed = waitpid(relay->program, status, WNOHANG | WUNTRACED);
    if (changed < 0)
        die_errno("cannot wait for the program");
    if (changed && WIFSTOPPED(*status)) {
        witness_wake_with_program(&relay->witness);
        relay_raise(WSTOPSIG(*status));
        return false;
    }
    return changed != 0;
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
    static const struct timespec patience = {.tv_nsec =
                                                 LINGERING_AFTER_MS * NANOSECONDS_PER_MILLISECOND};
    sigset_t every_signal;
    sigfillset(&every_signal);
    bool told_to_end = false;
    pid_t worker = 0;
    int status;
    while (!program_ended(relay, &status)) {
        siginfo_t received;
        bool timed = told_to_end && !worker;
        int number = sigtimedwait(&every_signal, &received, timed ? &patience : NULL);
        if (number < 0 && errno == EAGAIN && timed) {
            worker = start_lingering_work(relay);
        } else if (number > 0 && number != SIGCHLD) {
            told_to_end |= number == SIGTERM || number == SIGHUP;
            pass_on(relay, &received);
        }
    }
    witness_dismiss(&relay->witness);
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
