/* meter LOG COMMAND... becomes the command. For it and each of its descendants, a watcher appends
 * one line to LOG as the process exits: its peak memory and its file pages in KB, whether it has a
 * [heap], and its executable. The watcher is not its child, and nothing is loaded into it. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_WATCH = 125,
    EXIT_CANNOT_RUN = 127,
};

/* What follows `word` in a file of /proc/PID, as a number; -1 without that word. */
static long number_after(pid_t pid, const char *name, const char *word)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "/proc/%d/%s", pid, name);
    FILE *file = fopen(line, "r");
    const char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, word);
    if (file)
        fclose(file);
    return found ? strtol(found + strlen(word), NULL, 10) : -1;
}

static void log_exit(int log, pid_t pid)
{
    char link[64], program[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (readlink(link, program, sizeof program - 1) > 0)
        dprintf(log, "%ld %ld %d %s\n", number_after(pid, "status", "VmHWM:"),
                number_after(pid, "status", "RssFile:"), number_after(pid, "maps", " [heap]") >= 0,
                program);
}

static void watch(int log)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        int event = status >> 16;
        if (event == PTRACE_EVENT_EXIT)
            log_exit(log, pid);
        bool is_job_stop = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
        ptrace(is_job_stop ? PTRACE_LISTEN : PTRACE_CONT, pid, 0L, event ? 0L : WSTOPSIG(status));
    }
}

/* Writes a byte to `ready` once it is attached. */
static _Noreturn void become_watcher(pid_t command, const char *path, int ready)
{
    long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    int log = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (log < 0 || setsid() < 0 || ptrace(PTRACE_SEIZE, command, 0L, options) != 0 ||
        write(ready, "", 1) != 1) {
        perror("meter: cannot watch the command");
        _exit(EXIT_CANNOT_WATCH);
    }
    for (int descriptor = 0; descriptor < FD_SETSIZE; descriptor++)
        if (descriptor != log)
            close(descriptor);
    watch(log);
    _exit(0);
}

int main(int count, char **words)
{
    int ready[2];
    pid_t command = getpid();
    if (count < 3 || pipe2(ready, O_CLOEXEC) != 0)
        return EXIT_CANNOT_WATCH;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (fork() == 0) {
        if (fork() == 0)
            become_watcher(command, words[1], ready[1]);
        _exit(0);
    }
    wait(NULL);
    close(ready[1]);
    char byte;
    if (read(ready[0], &byte, 1) != 1)
        return EXIT_CANNOT_WATCH;
    prctl(PR_SET_PTRACER, 0);
    execvp(words[2], words + 2);
    perror(words[2]);
    return EXIT_CANNOT_RUN;
}
