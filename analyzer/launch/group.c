#include "launch/group.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_pipe(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* As after `helper & exec cudatrace ...`. */
static bool has_children(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool leads_session(void)
{
    return getsid(0) == getpid();
}

struct group group_examine(void)
{
    if (getpgrp() != getpid())
        return (struct group){.terminal = -1};
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* Only one group has the terminal, and `| less` or `| tee` needs its keys too. */
    bool in_pipeline =
        terminal >= 0 && !leads_session() && (is_pipe(STDOUT_FILENO) || is_pipe(STDERR_FILENO));
    return (struct group){true, !in_pipeline && !has_children(), terminal};
}

void group_split(const struct group *group, pid_t program)
{
    if (group->is_split && setpgid(program, program) == 0)
        group_lend_terminal(group, program);
}

bool group_lend_terminal(const struct group *group, pid_t program)
{
    return tcgetpgrp(group->terminal) == getpid() && getpgid(program) == program &&
           tcsetpgrp(group->terminal, program) == 0;
}

void group_take_terminal_back(const struct group *group, pid_t program)
{
    /* The end of a session's leader hangs up on the terminal's group: let that be the program's. */
    if (tcgetpgrp(group->terminal) == program && !leads_session())
        tcsetpgrp(group->terminal, getpid());
}

bool group_caused_stop(const struct group *group, pid_t program, int signal_number)
{
    if (!group->is_led || signal_number == SIGSTOP || getpgid(program) != program)
        return false;
    /* The kernel spares a session leader's group these stops, since no shell could end them. */
    if (leads_session())
        return true;
    return signal_number != SIGTSTP &&
           (group_lend_terminal(group, program) || tcgetpgrp(group->terminal) == program);
}
