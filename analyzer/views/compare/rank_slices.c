#include "views/compare/rank_slices.h"

#include <inttypes.h>

#include "base/pool.h"
#include "base/text.h"
#include "trace/torch.h"

struct slicer {
    const struct trace *whole;
    rank_slice_list slices;
    struct map by_rank;
    struct map launchers; /* the ids of processes that started ranks other than their own */
};

static const char *number_key(int64_t number)
{
    return text_format("%" PRId64, number);
}

/* Under srun, torchrun has a rank of its own, which has nothing to do with its workers' ranks. */
static void find_launchers(struct slicer *slicer)
{
    list_each (process, &slicer->whole->processes) {
        const struct process *above = trace_process(slicer->whole, process->parent);
        if (!process->rank.known || !above || optional_is(above->rank, process->rank.value))
            continue;
        while (above && map_add(&slicer->launchers, number_key(above->id)))
            above = trace_process(slicer->whole, above->parent);
    }
}

static struct trace *slice_of(struct slicer *slicer, int process_id)
{
    const struct process *process = trace_process(slicer->whole, process_id);
    if (!process || !process->rank.known || map_has(&slicer->launchers, number_key(process_id)))
        return NULL;
    const char *key = number_key(process->rank.value);
    struct trace *slice = map_get(&slicer->by_rank, key);
    if (!slice) {
        slice = NEW(struct trace);
        *slice = *slicer->whole;
        slice->run.rank = process->rank;
        slice->ending = NULL;
        if (process->exit_code.known || process->exit_signal.known) {
            slice->run.exit_code = process->exit_code;
            slice->run.exit_signal = process->exit_signal;
        }
        slice->loads = (load_list){0};
        slice->pythons = (python_list){0};
        slice->gpu_modules = (gpu_module_list){0};
        map_put(&slicer->by_rank, key, slice);
        list_push(&slicer->slices, slice);
    }
    return slice;
}

static bool has_imported(const struct trace *slice, const struct trace *whole,
                         const struct framework *framework)
{
    list_each (python, &slice->pythons)
        if (trace_imported(whole, python->process, framework->name) == framework)
            return true;
    return false;
}

static void keep_own_frameworks(struct trace *slice, const struct trace *whole)
{
    slice->frameworks = (framework_list){0};
    list_each (framework, &whole->frameworks) {
        struct framework *own = NEW(struct framework);
        *own = *framework;
        own->imported &= has_imported(slice, whole, framework);
        list_push(&slice->frameworks, own);
    }
}

/* The copy that the rank loaded; of several answers from it, the rank's own or else a good one. */
static void keep_own_driver(struct trace *slice, struct slicer *slicer)
{
    driver_list drivers = trace_drivers(slicer->whole);
    slice->driver = NULL;
    slice->other_drivers = (driver_list){0};
    list_each (driver, &drivers) {
        bool is_loaded = false;
        list_each (load, &slice->loads)
            is_loaded |= !load->failed && text_equal(load->path, driver->path);
        bool is_own = slice_of(slicer, driver->process) == slice;
        if (is_own || (is_loaded && (!slice->driver || optional_is(driver->init_result, 0))))
            slice->driver = driver;
        if (is_own)
            break;
    }
}

rank_slice_list rank_slices_of(const struct trace *trace)
{
    struct slicer slicer = {.whole = trace};
    find_launchers(&slicer);
    struct trace *slice;
    list_each (load, &trace->loads)
        if ((slice = slice_of(&slicer, load->process)))
            list_push(&slice->loads, load);
    list_each (python, &trace->pythons)
        if ((slice = slice_of(&slicer, python->process)))
            list_push(&slice->pythons, python);
    list_each (module, &trace->gpu_modules)
        if ((slice = slice_of(&slicer, module->process)))
            list_push(&slice->gpu_modules, module);
    list_each (each, &slicer.slices) {
        keep_own_frameworks(each, trace);
        keep_own_driver(each, &slicer);
    }
    return slicer.slices;
}

static bool has_same_failure(const struct trace *slice, const struct finding *finding)
{
    const struct load *cited = list_first(&finding->fault.loads);
    list_each (load, &slice->loads)
        if (cited && load->failed && text_equal(load->name, cited->name) &&
            text_equal(load->error, cited->error))
            return true;
    return false;
}

finding_list rank_slice_findings(const struct trace *slice, const finding_list *findings)
{
    finding_list own = {0};
    list_each (finding, findings)
        if (has_same_failure(slice, finding))
            list_push(&own, finding);
    return own;
}
