#include "cli/traces.h"

#include "base/pool.h"
#include "base/progress.h"
#include "store/store.h"

size_t traces_visit(const struct found_traces *found, const struct trace_visitor *visitor)
{
    const string_list *paths = &found->paths;
    list_each (clause, &found->amiss)
        visitor->take_problem(visitor->context, clause);
    size_t read = 0;
    list_each (path, paths) {
        progress_step("reading trace %zu of %zu", path_index + 1, paths->count);
        struct pool *scratch = pool_create(), *lasting = pool_use(scratch);
        const char *problem;
        const struct trace *trace = store_try_open(path, &problem);
        if (trace) {
            visitor->take(visitor->context, trace);
            read++;
        } else {
            complain("%s", problem);
            visitor->take_problem(visitor->context, problem);
        }
        pool_use(lasting);
        pool_destroy(scratch);
    }
    return read;
}
