#include "launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "os/disk.h"

static void silence_standard_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
}

static void wait_at_gate(int gate)
{
    /* SIGKILL cannot be passed on, and `kill -9` must not leave a job holding the GPU. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(EXIT_NOT_STARTED);
}

struct child child_prepare(char **command, char **environment, bool silent)
{
    sigset_t every_signal, inherited_mask;
    sigfillset(&every_signal);
    sigprocmask(SIG_SETMASK, &every_signal, &inherited_mask);
    /* An ignored SIGCHLD would discard the exit status. */
    sighandler_t inherited_handler = signal(SIGCHLD, SIG_DFL);

    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        die_errno("cannot start %s", command[0]);
    close(ends[pid ? 1 : 0]);
    if (pid)
        return (struct child){pid, ends[0]};

    wait_at_gate(ends[1]);
    if (silent)
        silence_standard_streams();
    signal(SIGCHLD, inherited_handler);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvpe(command[0], command, environment);
    int cause = errno;
    disk_write_all(ends[1], &cause, sizeof cause);
    _exit(EXIT_NOT_STARTED);
}

int child_start(struct child *child)
{
    int cause = 0;
    if (send(child->gate, "", 1, MSG_NOSIGNAL) == 1 && read(child->gate, &cause, sizeof cause) > 0)
        waitpid(child->pid, NULL, 0);
    close(child->gate);
    return cause;
}
