#include "facts/host.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/elf/elf.h"
#include "os/disk.h"

/* getpwuid would load the system's name service modules into a static program. */
static void look_up_user(struct run *run)
{
    FILE *accounts = fopen("/etc/passwd", "re");
    if (!accounts)
        return;
    for (const struct passwd *account; (account = fgetpwent(accounts));) {
        if (account->pw_uid == getuid()) {
            run->user = text_or(run->user, text_copy(account->pw_name));
            run->home = text_or(run->home, text_copy(account->pw_dir));
            break;
        }
    }
    fclose(accounts);
}

void host_describe(struct run *run)
{
    run->tracer_version = CUDATRACE_VERSION;
    struct utsname system;
    if (uname(&system) == 0) {
        run->host = text_copy(system.nodename);
        run->machine = text_copy(system.machine);
        run->kernel = text_copy(system.release);
    }
    run->user = text_or(getenv("USER"), getenv("LOGNAME"));
    run->home = getenv("HOME");
    if (!run->user || !run->home)
        look_up_user(run);
    const char *real_home = run->home ? disk_real_path(run->home) : NULL;
    run->real_home = text_equal(real_home, run->home) ? NULL : real_home;
    run->started_unix = time(NULL);
    run->started_clock_ns = clock_monotonic_ns();
}

static const char *loader_of(const char *program)
{
    if (!program)
        return NULL;
    struct elf_file *file = elf_open(program);
    elf_close(file);
    return file->interpreter;
}

/* From 2.33 the loader holds a version message. Before that its file is named ld-2.N.so. */
static const char *loader_version(const char *loader)
{
    static const char marker[] = "release version ";
    struct mapping file;
    if (!disk_map(loader, &file))
        return NULL;
    const char *version = text_after(path_name(disk_real_path(loader)), "ld-");
    const unsigned char *found = memmem(file.data, file.size, marker, strlen(marker));
    if (found) {
        found += strlen(marker);
        version = text_slice((const char *)found, (size_t)(file.data + file.size - found));
    }
    disk_unmap(&file);
    return version_truncate(version, 2);
}

const char *host_glibc_version(const char *program)
{
    const char *loader = loader_of(program);
    if (!loader)
        loader = loader_of("/bin/sh");
    return loader_version(loader ? loader : loader_of("/usr/bin/env"));
}
