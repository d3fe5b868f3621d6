#include "os/proc.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"

const char *proc_path(pid_t pid, const char *name)
{
    return text_format("/proc/%d/%s", pid, name);
}

const char *proc_own_prefix(void)
{
    static char program[PATH_MAX];
    if (!*program && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return NULL;
    return path_parent(path_parent(program));
}

string_list proc_strings(pid_t pid, const char *name)
{
    string_list entries = {0};
    size_t size;
    const char *contents = disk_read(proc_path(pid, name), &size);
    for (size_t at = 0; contents && at < size; at += strlen(contents + at) + 1)
        list_push(&entries, contents + at);
    return entries;
}

const char *proc_status(pid_t pid, const char *key)
{
    const char *status = disk_read(proc_path(pid, "status"), NULL);
    return text_trim(text_before(text_after(status, text_format("\n%s:", key)), "\n"));
}

bool proc_is_stopped(pid_t pid)
{
    return text_starts_with(proc_status(pid, "State"), "T");
}

/* A zombie stays in its group, and a container's first process may never reap it. */
static bool lives_in_group(pid_t pid, pid_t group)
{
    return getpgid(pid) == group && text_matches(proc_status(pid, "State"), "[!ZX]*");
}

pid_t proc_group_member(pid_t group, pid_t likely)
{
    if (lives_in_group(likely, group))
        return likely;
    string_list names = killpg(group, 0) == 0 ? disk_list("/proc") : (string_list){0};
    int64_t pid;
    list_each (name, &names)
        if (text_to_integer(name, &pid) && lives_in_group((pid_t)pid, group))
            return (pid_t)pid;
    return 0;
}

void proc_close_all_but(int kept)
{
    string_list names = disk_list("/proc/self/fd");
    int64_t descriptor;
    list_each (name, &names)
        if (text_to_integer(name, &descriptor) && descriptor != kept)
            close((int)descriptor);
}

void proc_close_inherited(void)
{
    string_list names = disk_list("/proc/self/fd");
    list_each (name, &names) {
        int64_t descriptor;
        if (text_to_integer(name, &descriptor) && descriptor > STDERR_FILENO &&
            fcntl((int)descriptor, F_GETFD) == 0)
            close((int)descriptor);
    }
}
