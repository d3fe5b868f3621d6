/* Does what its arguments say, one step after another, and prints what came of each.
 * It sticks to what glibc 2.17 and musl both offer. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *handle;
static char **remaining;

static void open_with(const char *name, int mode)
{
    errno = EDOM;
    handle = dlopen(name, mode);
    int error_number = errno;
    printf("open: %s (errno %d)\n", handle ? "ok" : dlerror(), error_number);
}

static void step_open(const char *name)
{
    open_with(name, RTLD_NOW);
}

static void step_open_lazy(const char *name)
{
    open_with(name, RTLD_LAZY);
}

static void step_open_if_loaded(const char *name)
{
    printf("loaded: %s\n", dlopen(name, RTLD_NOW | RTLD_NOLOAD) ? "yes" : "no");
}

static void step_open_unread(const char *name)
{
    handle = dlopen(name, RTLD_NOW);
    printf("open: %s\n", handle ? "ok" : "failed");
}

#ifdef __GLIBC__
static void step_open_deep(const char *name)
{
    open_with(name, RTLD_NOW | RTLD_DEEPBIND);
}

static void step_open_deep_lazy(const char *name)
{
    open_with(name, RTLD_LAZY | RTLD_DEEPBIND);
}

static void step_open_apart(const char *name)
{
    handle = dlmopen(LM_ID_NEWLM, name, RTLD_NOW);
    printf("open: %s\n", handle ? "ok" : dlerror());
}
#endif

static void step_open_often(const char *name)
{
    for (int round = 0; round < 2000; round++) {
        void *opened = dlopen(name, RTLD_NOW);
        if (opened)
            dlclose(opened);
        else
            dlerror();
    }
}

static void step_close(const char *unused)
{
    (void)unused;
    printf("close: %d\n", dlclose(handle));
}

static void step_error(const char *unused)
{
    (void)unused;
    const char *error = dlerror();
    printf("error: %s\n", error ? error : "none");
}

/* The last library's `answer`, with this argument. */
static void step_ask(const char *question)
{
    const char *(*answer)(const char *) = dlsym(handle, "answer");
    printf("answer: %s\n", answer ? answer(question) : dlerror());
}

static void step_find(const char *name)
{
    printf("find: %s\n", dlsym(RTLD_DEFAULT, name) ? "present" : "absent");
}

static void step_maps(const char *unused)
{
    (void)unused;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[8192]; fgets(line, sizeof line, maps);)
        if (strchr(line, '/') && strstr(line, ".so") && !strstr(line, "cudatrace-preload.so"))
            dprintf(STDERR_FILENO, "mapped: %s", strchr(line, '/'));
    fclose(maps);
}

static void step_chdir(const char *path)
{
    printf("chdir: %d\n", chdir(path));
}

static void step_unset(const char *name)
{
    unsetenv(name);
}

static void step_limit_file_size(const char *size)
{
    struct rlimit limit = {strtoul(size, NULL, 10), strtoul(size, NULL, 10)};
    printf("limit: %d\n", setrlimit(RLIMIT_FSIZE, &limit));
}

/* Closes every descriptor, as a daemon does, and gives the low numbers to one file. */
static void step_take_descriptors(const char *path)
{
    for (int descriptor = 3; descriptor < 1100; descriptor++)
        close(descriptor);
    for (int count = 0; count < 100; count++)
        open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void step_use_all_descriptors(const char *unused)
{
    (void)unused;
    struct rlimit limit = {3, 3};
    printf("limit: %d\n", setrlimit(RLIMIT_NOFILE, &limit));
}

static void step_kill(const char *unused)
{
    (void)unused;
    raise(SIGKILL);
}

static void report_child(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    printf("child: %d\n", status);
}

/* The child takes the remaining steps. */
static void step_fork(const char *unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0)
        return;
    report_child(child);
    exit(0);
}

static void step_fork_idle(const char *count)
{
    for (long left = strtol(count, NULL, 10); left > 0; left--) {
        if (fork() == 0)
            exit(0);
        wait(NULL);
    }
}

static void step_exec(const char *program)
{
    remaining[-1] = (char *)program;
    execvp(program, remaining - 1);
    printf("exec: errno %d\n", errno);
}

static void step_exec_list(const char *program)
{
    execl(program, program, "say=1", "say=2", "say=3", "say=4", "say=5", "say=6", "say=7", NULL);
    printf("exec: errno %d\n", errno);
}

static void spawn(const char *program, char **environment)
{
    pid_t child;
    int error = posix_spawn(&child, program, NULL, NULL, (char *[]){"child", NULL}, environment);
    if (error)
        printf("spawn: error %d\n", error);
    else
        report_child(child);
}

static void step_spawn(const char *program)
{
    spawn(program, environ);
}

static void step_spawn_bare(const char *program)
{
    spawn(program, (char *[]){NULL});
}

static void step_say(const char *text)
{
    puts(text);
}

static void *open_in_thread(void *name)
{
    step_open_unread(name);
    return NULL;
}

static void step_open_in_small_thread(const char *name)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t smallest = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    pthread_attr_setstacksize(&attributes, smallest > 32768 ? smallest : 32768);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, open_in_thread, (void *)name);
    printf("thread: %d\n", error ? error : pthread_join(thread, NULL));
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void step_add_thread(const char *unused)
{
    pthread_t thread;
    printf("thread: %d\n", pthread_create(&thread, NULL, idle, (void *)unused));
}

static const struct step {
    const char *name;
    void (*take)(const char *argument);
} steps[] = {
    {"open", step_open},
    {"open-lazy", step_open_lazy},
    {"open-if-loaded", step_open_if_loaded},
    {"open-unread", step_open_unread},
#ifdef __GLIBC__
    {"open-deep", step_open_deep},
    {"open-deep-lazy", step_open_deep_lazy},
    {"open-apart", step_open_apart},
#endif
    {"open-often", step_open_often},
    {"open-in-small-thread", step_open_in_small_thread},
    {"close", step_close},
    {"error", step_error},
    {"ask", step_ask},
    {"find", step_find},
    {"maps", step_maps},
    {"chdir", step_chdir},
    {"unset", step_unset},
    {"limit-file-size", step_limit_file_size},
    {"take-descriptors", step_take_descriptors},
    {"use-all-descriptors", step_use_all_descriptors},
    {"kill", step_kill},
    {"fork", step_fork},
    {"fork-idle", step_fork_idle},
    {"exec", step_exec},
    {"exec-list", step_exec_list},
    {"spawn", step_spawn},
    {"spawn-bare", step_spawn_bare},
    {"say", step_say},
    {"add-thread", step_add_thread},
};

static void take_step(const char *word)
{
    size_t length = strcspn(word, "=");
    for (size_t index = 0; index < sizeof steps / sizeof *steps; index++) {
        if (strlen(steps[index].name) == length && !strncmp(steps[index].name, word, length)) {
            steps[index].take(word + length + (word[length] == '='));
            return;
        }
    }
    fprintf(stderr, "no such step: %s\n", word);
    exit(2);
}

int main(int count, char **arguments)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (remaining = arguments + 1; remaining < arguments + count;)
        take_step(*remaining++);
    return 0;
}
