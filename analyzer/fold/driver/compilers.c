/* Code made at run time: calls to nvrtc and nvJitLink, and ptxas run as a child. */
#include <inttypes.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/driver/state.h"
#include "knowledge/components.h"
#include "knowledge/image.h"

/* The target in "-arch=sm_90a" and the like, or NULL. */
static const char *target_in(const char *option)
{
    string_list words = text_words(option, "= ");
    struct gpu_image image;
    return words.count && gpu_image_parse(list_last(&words), &image) ? list_last(&words) : NULL;
}

static void add_compilation(struct driver_fold *fold, struct gpu_compiler compilation)
{
    const char *key = text_format("%" PRId64 " %s %s\n%s", compilation.result.value,
                                  text_or(compilation.target, ""), compilation.path,
                                  text_or(compilation.caller, ""));
    struct gpu_compiler *compiler = map_get(&fold->compilers_by_key, key);
    if (compiler) {
        compiler->duration_ns += compilation.duration_ns;
    } else {
        compiler = NEW(struct gpu_compiler);
        *compiler = compilation;
        map_put(&fold->compilers_by_key, key, compiler);
        list_push(&fold->trace->gpu_compilers, compiler);
    }
    compiler->count++;
}

void compilers_fold_call(struct driver_fold *fold, const struct record *record)
{
    struct record_compiler body;
    record_body(record, &body, sizeof body);
    struct driver_thread *thread = driver_thread_of(fold, record);
    const char *path = record_string(record, 0), *caller = record_string(record, 1);
    /* One form of a call may be built on another. */
    if (!path || text_equal(path, caller))
        return;
    bool is_nvrtc = body.call == COMPILER_CALL_NVRTC;
    int64_t duration_ns = driver_call_duration(fold, record, body.started_ns);
    add_compilation(fold, (struct gpu_compiler){
                              .kind = is_nvrtc ? COMPILER_NVRTC : COMPILER_NVJITLINK,
                              .process = record->process,
                              .time_ns = record->time_ns - duration_ns,
                              .duration_ns = duration_ns,
                              .path = path,
                              .caller = caller,
                              .target = target_in(record_string(record, 2)),
                              .result = KNOWN(body.result),
                          });
    if (body.result == 0)
        thread->compiler = path;
}

/* The program that wanted the code; NULL when it is nvcc, which builds ahead of time. */
static const struct process *requester_of(const struct trace *trace, const struct process *ptxas)
{
    const struct process *process = trace_process(trace, ptxas->parent);
    while (process && text_matches_any(path_name(process->executable), "sh dash bash"))
        process = trace_process(trace, process->parent);
    return process && !text_equal(path_name(process->executable), "nvcc") ? process : NULL;
}

static void add_child(struct driver_fold *fold, const struct process *ptxas)
{
    const struct process *requester = requester_of(fold->trace, ptxas);
    const char *target = NULL;
    list_each (argument, &ptxas->arguments)
        target = text_or(target_in(argument), target);
    if (requester && target)
        add_compilation(fold, (struct gpu_compiler){.kind = COMPILER_PTXAS,
                                                    .process = requester->id,
                                                    .time_ns = ptxas->started_ns,
                                                    .path = ptxas->executable,
                                                    .caller = requester->executable,
                                                    .target = target});
}

/* NVIDIA's libraries unpack cubins of their own onto the heap. */
static bool may_be_from_child(const struct module_load *module)
{
    return module->format == CODE_CUBIN && module->code.count == 1 && !module->compiler &&
           (!module->holder || module->flags & MODULE_FROM_FILE) &&
           !library_component(module->caller);
}

static const char *child_that_made(const struct trace *trace, const struct module_load *module)
{
    const char *path = NULL;
    list_each (compiler, &trace->gpu_compilers)
        if (compiler->kind == COMPILER_PTXAS && compiler->time_ns <= module->time_ns &&
            gpu_arch_parse(compiler->target) == module->code.images[0].sm)
            path = compiler->path;
    return path;
}

void compilers_add_children(struct driver_fold *fold)
{
    list_each (process, &fold->trace->processes)
        if (!process->forked && text_matches_any(path_name(process->executable), "ptxas ptxas-*"))
            add_child(fold, process);
    list_each (process, &fold->processes)
        list_each (module, &process->modules)
            if (may_be_from_child(module))
                module->compiler = child_that_made(fold->trace, module);
}
