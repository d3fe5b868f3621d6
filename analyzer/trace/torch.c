#include "trace/torch.h"

#include <string.h>

#include "base/path.h"
#include "base/query.h"
#include "base/text.h"

const struct python *trace_python_of(const struct trace *trace, int process_id)
{
    while (process_id) {
        list_each (python, &trace->pythons)
            if (python->process == process_id)
                return python;
        const struct process *process = trace_process(trace, process_id);
        bool inherits = process && process->forked && process->parent < process_id;
        process_id = inherits ? process->parent : 0;
    }
    return NULL;
}

const struct framework *trace_framework_at(const struct trace *trace, const char *directory)
{
    const struct framework *found = NULL;
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->directory, directory) && (!found || !found->imported))
            found = framework;
    return found;
}

const struct framework *trace_framework_in(const struct trace *trace, const char *prefix,
                                           const char *name)
{
    return first_of(each, trace->frameworks,
                    text_equal(each->environment, prefix) && text_equal(each->name, name));
}

const struct framework *trace_imported(const struct trace *trace, int process_id, const char *name)
{
    const struct python *python = trace_python_of(trace, process_id);
    list_each (framework, &trace->frameworks)
        if (python && framework->imported && text_equal(framework->name, name) &&
            text_equal(framework->environment, python->environment))
            return framework;
    return NULL;
}

bool symbol_is_torchs(const char *name)
{
    if (!text_starts_with(name, "_Z"))
        return text_matches_any(name, "aoti_torch_* torch_* THP*");
    /* Past the marks for a nested name, const, a vtable, type information or a guard. */
    const char *scope = name + 2 + strspn(name + 2, "NKROTVISGZHW");
    return text_matches_any(scope, "2at[0-9a-z]* 3c10[0-9a-z]* 4c10d[0-9]* 5torch[0-9a-z]* "
                                   "6caffe2[0-9]* *THP* 8pybind11*2at6Tensor*");
}

bool library_is_torchs(const char *name)
{
    return text_matches_any(path_name(name), "libtorch.so* libtorch_cpu.so* libtorch_cuda*.so* "
                                             "libtorch_python.so* libc10.so* libc10_cuda.so* "
                                             "libtorch_hip.so* libc10_hip.so*");
}
