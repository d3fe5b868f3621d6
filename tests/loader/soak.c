/* soak SEED FOLDER: threads load, call and unload libraries while the main thread forks, executes
 * and kills children that do the same. What it prints depends on the seed alone. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LIBRARIES = 8, /* as test_soak.py builds */
    THREADS = 4,
    ROUNDS = 30,
};

static char **arguments;

/* The loader cannot be used in the child of a fork that caught another thread inside it. dlsym is
 * left outside, so that the tracer's own work is caught. */
static pthread_rwlock_t loader_use = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static long use_library(unsigned *seed)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/lib%d.so", arguments[2], rand_r(seed) % (LIBRARIES + 1));
    int mode = rand_r(seed) % 2 ? RTLD_NOW : RTLD_LAZY;
    pthread_rwlock_rdlock(&loader_use);
    void *handle = dlopen(path, mode);
    pthread_rwlock_unlock(&loader_use);
    if (!handle)
        return rand_r(seed) % 2 && dlerror() ? 1000 : 2000;
    int (*number)(void) = dlsym(handle, "number");
    long result = number();
    pthread_rwlock_rdlock(&loader_use);
    if (rand_r(seed) % 16)
        dlclose(handle);
    pthread_rwlock_unlock(&loader_use);
    return result;
}

static void *use_libraries(void *start)
{
    unsigned seed = (unsigned)(long)start;
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += use_library(&seed);
    return (void *)sum;
}

static void be_child(unsigned seed, int doomed)
{
    char word[16];
    snprintf(word, sizeof word, "%u", seed);
    use_libraries((void *)(long)seed);
    if (seed % 2)
        execl(arguments[0], arguments[0], word, arguments[2], doomed ? "doomed" : "child", NULL);
    if (!doomed)
        _exit((int)(seed % 100));
    for (;;)
        use_library(&seed);
}

static pid_t start_child(unsigned seed, int doomed)
{
    pid_t child;
    char *words[] = {arguments[0], arguments[1], arguments[2], doomed ? "doomed" : "child", NULL};
    if (seed % 3 == 0)
        return posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0 ? child : -1;
    pthread_rwlock_wrlock(&loader_use);
    child = fork();
    if (child == 0) {
        pthread_rwlock_init(&loader_use, NULL);
        be_child(seed, doomed);
    }
    pthread_rwlock_unlock(&loader_use);
    return child;
}

static int run_child(unsigned *seed)
{
    int doomed = rand_r(seed) % 2;
    pid_t child = start_child((unsigned)rand_r(seed), doomed);
    if (child < 0)
        exit(1);
    if (doomed) {
        usleep((useconds_t)(rand_r(seed) % 5000));
        kill(child, SIGKILL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

int main(int count, char **words)
{
    arguments = words;
    unsigned seed = (unsigned)strtoul(words[1], NULL, 10);
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        pthread_create(&threads[index], NULL, use_libraries, (void *)(long)rand_r(&seed));
    while (count > 3 && words[3][0] == 'd')
        use_library(&seed);
    for (int round = 0; count == 3 && round < 3; round++)
        dprintf(STDOUT_FILENO, "child %d\n", run_child(&seed));

    /* One run in four ends by SIGKILL, with its threads still at work. */
    if (count == 3 && rand_r(&seed) % 4 == 0) {
        for (int index = 0; index < THREADS; index++)
            pthread_create(&threads[index], NULL, use_libraries, (void *)(long)rand_r(&seed));
        usleep((useconds_t)(rand_r(&seed) % 3000));
        raise(SIGKILL);
    }
    long total = 0;
    for (int index = 0; index < THREADS; index++) {
        void *sum;
        pthread_join(threads[index], &sum);
        total += (long)sum;
    }
    dprintf(STDOUT_FILENO, "total %ld\n", total);
    return (int)(total % 100);
}
