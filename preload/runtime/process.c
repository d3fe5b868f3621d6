#include "preload/runtime/process.h"

#include "preload/loader/objects.h"
#include "preload/runtime/strings.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"
#include "preload/variables.h"

enum {
    COMMAND_LINE_MAX = 32 << 10
};

static const char *const *arguments;

static const char *environment_entry(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *rest = string_after(*environment, name);
        if (rest && *rest == '=')
            return *environment;
    }
    return NULL;
}

const char *environment_get(char *const *environment, const char *name)
{
    const char *entry = environment_entry(environment, name);
    return entry ? entry + string_length(name) + 1 : NULL;
}

char *const *process_environment(void)
{
    static char **const *_Atomic variable;

    if (!variable)
        variable = objects_startup_symbol("__environ");
    return variable ? *variable : NULL;
}

const char *const *process_arguments(void)
{
    static const char *const none[] = {NULL};
    return arguments ? arguments : none;
}

static void record_environment(char *const *environment)
{
    const char *entries[COUNT_OF(recorded_variables)];
    size_t count = 0;
    for (size_t index = 0; index < COUNT_OF(recorded_variables); index++) {
        const char *entry = environment_entry(environment, recorded_variables[index]);
        if (entry)
            entries[count++] = entry;
    }
    record_write(RECORD_ENVIRONMENT, NULL, 0, entries, count);
}

static void record_process(bool audited)
{
    static char executable[PATH_MAX];
    static char directory[PATH_MAX];
    static char command_line[COMMAND_LINE_MAX + 1];

    size_t size = system_read_file("/proc/self/cmdline", command_line, COMMAND_LINE_MAX);
    size_t count = 2;
    for (size_t start = 0; start < size; start += string_length(command_line + start) + 1)
        count++;
    const char **strings = system_allocate_lasting((count + 1) * sizeof *strings);
    if (!strings)
        return;
    system_read_link("/proc/self/exe", executable);
    SYSTEM_CALL(SYS_getcwd, directory, sizeof directory);
    strings[0] = executable;
    strings[1] = directory;
    count = 2;
    for (size_t start = 0; start < size; start += string_length(command_line + start) + 1)
        strings[count++] = command_line + start;
    arguments = strings + 2;

    struct record_process body = {.ppid = (uint32_t)SYSTEM_CALL(SYS_getppid), .audited = audited};
    record_write(RECORD_PROCESS, &body, sizeof body, strings, count);
}

bool process_start(char *const *environment, bool audited)
{
    const char *folders = environment_get(environment, RECORDS_VARIABLE);
    /* ldd lists what a program would load. Nothing runs. */
    if (!folders || environment_get(environment, "LD_TRACE_LOADED_OBJECTS"))
        return false;
    if (!writer_start(folders))
        return false;
    record_process(audited);
    record_environment(environment);
    return true;
}
