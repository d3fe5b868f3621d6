#include "cli/traces.h"

#include "base/pool.h"
#include "base/progress.h"
#include "capture/store.h"

bool traces_visit(const string_list *paths, const struct trace_visitor *visitor)
{
    bool all_read = true;
    list_each (path, paths) {
        progress_step("reading trace %zu of %zu", path_index + 1, paths->count);
        struct pool *scratch = pool_create(), *lasting = pool_use(scratch);
        const char *problem;
        const struct trace *trace = store_try_open(path, &problem);
        if (trace) {
            visitor->take(visitor->context, trace);
        } else {
            complain("%s", problem);
            visitor->take_problem(visitor->context, problem);
            all_read = false;
        }
        pool_use(lasting);
        pool_destroy(scratch);
    }
    return all_read;
}
