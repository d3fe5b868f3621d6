#include "os/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

enum {
    LARGEST_OUTPUT = 64 << 20
};

static pid_t spawn_writing_to(const char *const *arguments, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t pid;
    int error = posix_spawnp(&pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? -1 : pid;
}

static int milliseconds_until(int64_t deadline_ns)
{
    return (int)((deadline_ns - clock_monotonic_ns()) / NANOSECONDS_PER_MILLISECOND);
}

static bool read_until_end(int input, int64_t deadline_ns, struct buffer *output)
{
    for (int left; (left = milliseconds_until(deadline_ns)) > 0 && output->size < LARGEST_OUTPUT;) {
        if (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, left) <= 0)
            continue;
        char chunk[4096];
        ssize_t length = read(input, chunk, sizeof chunk);
        if (length <= 0)
            return length == 0;
        buffer_add_bytes(output, chunk, (size_t)length);
    }
    return false;
}

static bool wait_until(pid_t pid, int64_t deadline_ns, int *wait_status)
{
    pid_t ended;
    while ((ended = waitpid(pid, wait_status, WNOHANG)) == 0 && milliseconds_until(deadline_ns) > 0)
        poll(NULL, 0, 1);
    return ended == pid;
}

const char *subprocess_output(const char *const *arguments, int timeout_ms, int *status)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    int64_t deadline_ns = clock_monotonic_ns() + timeout_ms * NANOSECONDS_PER_MILLISECOND;
    pid_t pid = spawn_writing_to(arguments, ends[1]);
    close(ends[1]);
    struct buffer output = {0};
    int wait_status = 0;
    bool answered = pid > 0 && read_until_end(ends[0], deadline_ns, &output) &&
                    wait_until(pid, deadline_ns, &wait_status);
    close(ends[0]);
    /* No wait after the kill: nvidia-smi on a hung GPU cannot be woken. */
    if (pid > 0 && !answered)
        kill(pid, SIGKILL);
    if (status)
        *status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
    return answered ? buffer_text(&output) : NULL;
}
