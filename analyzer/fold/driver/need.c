/* A fatbin that was built only for other GPUs is normal, and its failure to load matters only if
 * the program wanted a kernel from it. A lazy load shows that. An eager load does not, and neither
 * does a prediction: those count as failures only where the way the run ended points at them. */
#include "base/text.h"
#include "fold/driver/state.h"

static bool is_in_doubt(const struct driver_process *process, const struct gpu_module *row)
{
    if (row->outcome != OUTCOME_FAILED || row->made_at_run_time)
        return false;
    bool is_unsuited = optional_is(row->result, RESULT_NO_KERNEL_IMAGE) ||
                       optional_is(row->result, RESULT_PTX_TOO_NEW);
    return !row->observed || (is_unsuited && process->loads_eagerly &&
                              text_starts_with(row->failed_call, "cuLibrary"));
}

/* Of the PTX that a failed row could have used, there is some only when it is too new. */
static bool exception_names(const struct trace *trace, const struct gpu_module *row)
{
    const char *patterns = row->chosen ? PTX_TOO_NEW_MESSAGES : NO_KERNEL_IMAGE_MESSAGES;
    list_each (python, &trace->pythons)
        if (python->exception && text_matches_any(python->exception->message, patterns))
            return true;
    return false;
}

/* A program with no exceptions to go by: it failed, or all of its own code is unusable. */
static bool ending_points_at(const struct trace *trace, const struct process *process,
                             const struct gpu_module *row)
{
    list_each (python, &trace->pythons)
        if (python->process == process->id)
            return false;
    bool failed = trace->run.exit_code.known && trace->run.exit_code.value != 0;
    return failed || text_equal(row->owner, process->executable);
}

void need_drop_harmless_failures(const struct trace *trace, const struct driver_process *process,
                                 const gpu_module_list *rows)
{
    gpu_module_list doubtful = {0};
    struct map usable_owners = {0};
    bool has_sure_failure = false;
    list_each (row, rows) {
        if (is_in_doubt(process, row))
            list_push(&doubtful, row);
        else if (row->outcome == OUTCOME_FAILED)
            has_sure_failure = true;
        else if (row->owner && row->chosen)
            map_add(&usable_owners, row->owner);
    }
    /* A file with nothing at all for this GPU is a likelier cause than one with a gap. */
    bool has_prime_suspect = false;
    list_each (row, &doubtful)
        has_prime_suspect |= !map_has(&usable_owners, row->owner) && exception_names(trace, row);
    list_each (row, &doubtful) {
        bool is_prime = !map_has(&usable_owners, row->owner);
        bool mattered = exception_names(trace, row)
                            ? is_prime || !has_prime_suspect
                            : is_prime && ending_points_at(trace, process->process, row);
        if (has_sure_failure || !mattered)
            row->outcome = OUTCOME_UNUSED;
    }
}
