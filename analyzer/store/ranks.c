#include "store/ranks.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "store/store.h"

enum {
    MOST_NAMED = 4
};

/* The innermost first: torchrun runs inside mpirun, which runs inside srun. */
static const struct starter {
    const char *rank, *size, *launch;
} starters[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
    {"PMI_RANK", "PMI_SIZE", NULL},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
};

static const char *const scheduler_jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};

struct job {
    struct seat seat;
    int64_t started_unix, started_clock_ns; /* of its last rank to start */
    string_list paths;
    struct map ranks;
    int64_t rank_count;
};
typedef LIST(struct job) job_list;

static const char *job_name(const variable_list *variables, const char *launch)
{
    string_list ids = {0};
    array_each (name, scheduler_jobs)
        strings_push_unique(&ids, variables_get(variables, *name));
    if (launch && !text_equal(launch, "none"))
        list_push(&ids, launch);
    return ids.count ? text_format("job %s", text_join(&ids, ".")) : "a job";
}

struct seat ranks_seat(const struct run *run)
{
    const variable_list *variables = &run->environment;
    struct seat seat;
    array_each (starter, starters) {
        if (text_to_integer(variables_get(variables, starter->rank), &seat.rank) &&
            text_to_integer(variables_get(variables, starter->size), &seat.size) &&
            seat.rank >= 0 && seat.rank < seat.size) {
            seat.job = text_format("%s with %" PRId64 " ranks",
                                   job_name(variables, variables_get(variables, starter->launch)),
                                   seat.size);
            return seat;
        }
    }
    return (struct seat){job_name(variables, NULL), run->rank.value, 0};
}

static bool is_later(const struct job *job, int64_t started_unix, int64_t started_clock_ns)
{
    return job->started_unix != started_unix ? job->started_unix > started_unix
                                             : job->started_clock_ns > started_clock_ns;
}

static int latest_first(const void *left, const void *right)
{
    const struct job *first = left, *second = right;
    return is_later(second, first->started_unix, first->started_clock_ns) -
           is_later(first, second->started_unix, second->started_clock_ns);
}

static void take_seat(job_list *jobs, struct map *by_name, const char *path)
{
    struct pool *scratch = pool_create(), *lasting = pool_use(scratch);
    const struct run *run = store_peek(path);
    struct seat seat = run ? ranks_seat(run) : (struct seat){0};
    pool_use(lasting);
    if (seat.size > 1) {
        struct job *job = map_get(by_name, seat.job);
        if (!job) {
            job = NEW(struct job);
            job->seat = (struct seat){.job = text_copy(seat.job), .size = seat.size};
            map_put(by_name, job->seat.job, job);
            list_push(jobs, job);
        }
        if (!is_later(job, run->started_unix, run->started_clock_ns)) {
            job->started_unix = run->started_unix;
            job->started_clock_ns = run->started_clock_ns;
        }
        list_push(&job->paths, path);
        job->rank_count += map_add(&job->ranks, text_format("%" PRId64, seat.rank));
    }
    pool_destroy(scratch);
}

static const char *first_few(const string_list *few, int64_t total)
{
    int64_t more = total - (int64_t)few->count;
    return more ? text_format("%s and %" PRId64 " more", text_join(few, ", "), more)
                : text_join(few, ", ");
}

static const char *describe_missing(const struct job *job)
{
    string_list few = {0};
    for (int64_t rank = 0; rank < job->seat.size && few.count < MOST_NAMED; rank++)
        if (!map_has(&job->ranks, text_format("%" PRId64, rank)))
            list_push(&few, text_format("%" PRId64, rank));
    int64_t missing = job->seat.size - job->rank_count;
    return text_format("there is no trace of %s %s of %s", missing > 1 ? "ranks" : "rank",
                       first_few(&few, missing), job->seat.job);
}

static const char *leave_out(const struct job *job, struct map *left_out)
{
    string_list few = {0};
    list_each (path, &job->paths) {
        map_add(left_out, path);
        if (few.count < MOST_NAMED)
            list_push(&few, path_name(path));
    }
    return text_format("an earlier run, %s, left %s in the folder, which %s not counted",
                       job->seat.job, first_few(&few, (int64_t)job->paths.count),
                       job->paths.count > 1 ? "are" : "is");
}

/* The latest job with a trace in a folder where this one has any, unless that is this one. */
static const struct job *successor_of(const struct job *job, struct map *latest_by_folder)
{
    const struct job *successor = NULL;
    list_each (path, &job->paths) {
        const struct job *latest = map_get(latest_by_folder, path_parent(path));
        if (!latest)
            map_put(latest_by_folder, path_parent(path), job);
        else if (latest != job)
            successor = latest;
    }
    return successor;
}

string_list ranks_call_roll(string_list *paths)
{
    job_list jobs = {0};
    struct map by_name = {0}, left_out = {0}, latest_by_folder = {0};
    list_each (path, paths)
        take_seat(&jobs, &by_name, path);
    list_sort(&jobs, latest_first);
    string_list amiss = {0};
    list_each (job, &jobs) {
        const struct job *successor = successor_of(job, &latest_by_folder);
        if (job->rank_count < job->seat.size)
            list_push(&amiss, successor ? leave_out(job, &left_out) : describe_missing(job));
        else if (successor)
            list_push(&amiss, text_format("the folder mixes %s with the earlier %s",
                                          successor->seat.job, job->seat.job));
    }
    size_t kept = 0;
    list_each (path, paths)
        if (!map_has(&left_out, path))
            paths->items[kept++] = path;
    paths->count = kept;
    return amiss;
}
