/* The default place and size are those of the CUDA Programming Guide. */
#include "facts/cuda/jit_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

#define DEFAULT_FOLDER ".nv/ComputeCache"
#define DEFAULT_LIMIT (INT64_C(1) << 30)
/* The cache is often on a slow shared disk. */
#define MEASURING_TIME_NS (NANOSECONDS_PER_SECOND / 2)

enum {
    CACHE_DEPTH = 4
};

/* False when time ran out. */
static bool add_sizes(const char *directory, int depth, int64_t deadline_ns, int64_t *total)
{
    string_list names = disk_list(directory);
    list_each (name, &names) {
        const char *path = path_join(directory, name);
        struct stat status;
        if (clock_monotonic_ns() > deadline_ns)
            return false;
        if (lstat(path, &status) != 0)
            continue;
        if (S_ISREG(status.st_mode))
            *total += status.st_size;
        else if (S_ISDIR(status.st_mode) && depth < CACHE_DEPTH &&
                 !add_sizes(path, depth + 1, deadline_ns, total))
            return false;
    }
    return true;
}

/* The driver makes the folders that are missing. */
static bool can_be_written(const char *directory)
{
    while (!disk_exists(directory) && !text_equal(directory, path_parent(directory)))
        directory = path_parent(directory);
    return disk_is_directory(directory) && access(directory, W_OK | X_OK) == 0;
}

static const char *cache_directory(const struct trace *trace, int process_id)
{
    const char *chosen = variables_get(&trace->driver->settings, "CUDA_CACHE_PATH");
    const struct process *process = trace_process(trace, process_id);
    if (!text_is_empty(chosen))
        return path_join(process ? process->directory : NULL, chosen);
    const char *home = trace_variable(trace, process_id, "HOME");
    return text_is_empty(home) ? NULL : path_join(home, DEFAULT_FOLDER);
}

struct jit_cache *jit_cache_read(const struct trace *trace)
{
    const struct gpu_module *user = NULL;
    int64_t compiling_ns = 0;
    list_each (module, &trace->gpu_modules) {
        if (module->outcome == OUTCOME_JIT || module->outcome == OUTCOME_JIT_CACHED)
            user = module;
        if (module->outcome == OUTCOME_JIT)
            compiling_ns += module->duration_ns;
    }
    if (!user || !trace->driver)
        return NULL;
    struct jit_cache *cache = NEW(struct jit_cache);
    cache->directory = cache_directory(trace, user->process);
    cache->disabled = driver_has_switch(trace->driver, "CUDA_CACHE_DISABLE");
    cache->writable = cache->directory && can_be_written(cache->directory);
    const char *limit = variables_get(&trace->driver->settings, "CUDA_CACHE_MAXSIZE");
    if (!text_to_integer(limit, &cache->limit))
        cache->limit = DEFAULT_LIMIT;
    int64_t size = 0;
    if (cache->directory && compiling_ns >= SLOW_JIT_NS &&
        add_sizes(cache->directory, 0, clock_monotonic_ns() + MEASURING_TIME_NS, &size))
        cache->size = KNOWN(size);
    return cache;
}
