#include "facts/examine/examine.h"

#include "base/pool.h"
#include "facts/cuda/gpu_host.h"
#include "facts/examine/gpu_binaries.h"
#include "facts/examine/rehearsal.h"
#include "graph/graph.h"

/* The copy of each that Python would come to first. */
static framework_list frameworks_of(struct trace *trace, const struct environment *environment)
{
    framework_list first = {0};
    struct map seen = {0};
    list_each (framework, &trace->frameworks)
        if (framework->environment == environment->prefix && map_add(&seen, framework->name))
            list_push(&first, framework);
    return first;
}

void examine_gather(struct trace *trace)
{
    const struct environment *environment = graph_environment(trace, 0);
    if (trace->run.kind != RUN_DOCTOR || !environment)
        return;
    trace->examination = NEW(struct examination);
    trace->examination->environment = environment->prefix;
    framework_list frameworks = frameworks_of(trace, environment);
    list_each (framework, &frameworks)
        framework->imported = true;
    holding_list holdings = holdings_of(trace, environment, &frameworks);
    rehearse(trace, environment, &holdings);
    gpu_binaries_gather(trace, environment, &frameworks, &holdings);
    if (!trace->run.machines.count && !trace->gpu_host) {
        trace->gpu_host = gpu_host_read(trace->run.kernel);
        trace->gpus = gpu_host_list_gpus();
    }
}
