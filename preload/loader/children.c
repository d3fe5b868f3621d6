#include "preload/loader/children.h"

#include "preload/loader/objects.h"
#include "preload/runtime/beacon.h"
#include "preload/runtime/process.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

#include <sys/prctl.h>
#include <unistd.h>

enum {
    INHERITED = -1
};

/* Which argument is which. */
static const struct signature {
    signed char program;
    signed char environment;
    bool searches_path;
} signatures[CALL_COUNT] = {
    [CALL_EXECVE] = {0, 2, false},        [CALL_EXECV] = {0, INHERITED, false},
    [CALL_EXECVP] = {0, INHERITED, true}, [CALL_EXECVPE] = {0, 2, true},
    [CALL_EXECL] = {0, INHERITED, false}, [CALL_EXECLP] = {0, INHERITED, true},
    [CALL_SPAWN] = {1, 5, false},         [CALL_SPAWNP] = {1, 5, true},
};

static bool is_runnable(const char *path, struct stat *status)
{
    return system_stat(path, status) && S_ISREG(status->st_mode) &&
           SYSTEM_CALL(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

static bool variable_contains(char *const *environment, const char *name, const char *part)
{
    const char *value = environment_get(environment, name);
    return value && string_contains(value, part);
}

static bool carries_tracer(char *const *environment)
{
    return variable_contains(environment, RECORDS_VARIABLE, writer_folders()) &&
           (variable_contains(environment, "LD_PRELOAD", PRELOAD_FILE) ||
            variable_contains(environment, "LD_AUDIT", PRELOAD_FILE));
}

static bool gains_privilege(const struct stat *status)
{
    bool changes_user = (status->st_mode & S_ISUID) && status->st_uid != SYSTEM_CALL(SYS_getuid);
    bool changes_group = (status->st_mode & S_ISGID) && status->st_gid != SYSTEM_CALL(SYS_getgid);
    return (changes_user || changes_group) && SYSTEM_CALL(SYS_prctl, PR_GET_NO_NEW_PRIVS) != 1;
}

/* ld.so has no interpreter either, but it does load the tracer. */
static bool is_loader(const char *path)
{
    const char *name = string_base_name(path);
    return (string_after(name, "ld-") || string_after(name, "ld.")) && string_contains(name, ".so");
}

/* 0 when the tracer will be loaded, or nothing says otherwise. */
static enum untraced_reason file_obstacle(const char *path, const struct stat *status)
{
    struct layout layout = {0};
    int descriptor = system_open_to_read(path);
    if (descriptor < 0)
        return gains_privilege(status) ? UNTRACED_PRIVILEGED : 0;
    enum layout_result result = layout_read(descriptor, &layout);
    system_close(descriptor);
    if (result == LAYOUT_NOT_ELF)
        return 0;
    if (result == LAYOUT_OTHER_MACHINE)
        return UNTRACED_OTHER_MACHINE;
    if (!layout.has_interpreter && !is_loader(path))
        return UNTRACED_STATIC;
    return gains_privilege(status) ? UNTRACED_PRIVILEGED : 0;
}

/* False when there is nothing to run at `path`. */
static bool note_program(const char *path, char *const *environment)
{
    struct stat status = {0};
    if (!is_runnable(path, &status))
        return false;
    struct record_untraced body = {.reason = file_obstacle(path, &status)};
    if (!body.reason && !carries_tracer(environment))
        body.reason = UNTRACED_ENVIRONMENT;
    if (body.reason)
        record_write(RECORD_UNTRACED, &body, sizeof body, RECORD_STRINGS(path));
    else
        beacon_check(path, environment);
    return true;
}

__attribute__((noinline)) static void note_program_on_path(const char *name,
                                                           char *const *environment)
{
    const char *folders = environment_get(process_environment(), "PATH");
    for (folders = folders ? folders : "/bin:/usr/bin";; folders++) {
        char buffer[PATH_MAX];
        struct string_builder path = string_builder_over(buffer, sizeof buffer);
        size_t length = string_span_until(folders, ':');
        string_append_bytes(&path, folders, length);
        string_append(&path, length > 0 ? "/" : "");
        string_append(&path, name);
        folders += length;
        if (note_program(buffer, environment) || !*folders)
            return;
    }
}

/* Root's records are private: another user can neither add to them nor mark them incomplete. */
static void note_new_user(uid_t user)
{
    if (user == 0 || user == (uid_t)-1 || SYSTEM_CALL(SYS_geteuid) != 0 || !objects_first())
        return;
    struct record_untraced body = {.reason = UNTRACED_OTHER_USER};
    record_write(RECORD_UNTRACED, &body, sizeof body, RECORD_STRINGS(objects_first()->path));
}

void children_note(enum call call, void *const *arguments)
{
    if (call >= CALL_SETUID) {
        bool real_user_first = call == CALL_SETREUID || call == CALL_SETRESUID;
        note_new_user((uid_t)(uintptr_t)arguments[real_user_first ? 1 : 0]);
        return;
    }
    struct signature signature = signatures[call];
    const char *name = arguments[signature.program];
    char *const *environment = signature.environment == INHERITED
                                   ? process_environment()
                                   : arguments[signature.environment];
    if (name && signature.searches_path && string_base_name(name) == name)
        note_program_on_path(name, environment);
    else
        note_program(name, environment);
}
