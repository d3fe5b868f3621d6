#include "views/compare/profile.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/ending.h"
#include "knowledge/components.h"
#include "views/compare/portable.h"
#include "views/libraries.h"
#include "views/wording.h"
#include "words/owners.h"
#include "words/packages.h"
#include "words/reasons.h"

enum {
    MOST_SHOWN_COPIES = 3
};

/* What decides which library, package or GPU a run gets. */
static const char telling_variables[] = "LD_LIBRARY_PATH LD_PRELOAD PYTHONPATH PYTHONNOUSERSITE "
                                        "PYTHONUSERBASE CUDA_* TORCH_CUDA_ARCH_LIST TRITON_*";

/* Whether the JIT was slow depends on the cache, and so on which run came second. */
#define FINDING_OF_TIMING "jit-slow"

static bool add_value(struct value_set *set, const char *value)
{
    bool is_new = map_add(&set->seen, value);
    if (is_new)
        list_push(&set->values, value);
    return is_new;
}

static const char *joined_values(struct value_set *set)
{
    strings_sort(&set->values);
    return text_join(&set->values, "\n");
}

/* A subject may have several values, such as a library that loaded twice. */
static void add_aspect(struct profile *profile, struct aspect aspect)
{
    aspect.key = text_format("%d %s", aspect.kind, text_or(aspect.key, aspect.subject));
    struct aspect *kept = map_get(&profile->by_key, aspect.key);
    if (!kept) {
        kept = NEW(struct aspect);
        *kept = aspect;
        map_put(&profile->by_key, kept->key, kept);
        list_push(&profile->aspects, kept);
    }
    size_t earlier = kept->exact_set.values.count;
    const char *exact = text_or(aspect.exact, aspect.shown);
    if (!add_value(&kept->exact_set, exact))
        return;
    add_value(&kept->portable_set, text_or(aspect.portable, exact));
    if (earlier == 0 || earlier >= MOST_SHOWN_COPIES)
        return;
    if (!text_contains(kept->shown, aspect.shown))
        kept->shown = text_format("%s and %s", kept->shown, aspect.shown);
    if (kept->detail && aspect.detail)
        kept->detail = text_format("%s; %s", kept->detail, aspect.detail);
}

static void add_fact(struct profile *profile, enum aspect_kind kind, const char *subject,
                     const char *value)
{
    if (value)
        add_aspect(profile, (struct aspect){.kind = kind, .subject = subject, .shown = value});
}

/* The same for every version of a library. A Python module's name needs its folder, since many
 * are called _C, and does without the tag of its Python version. */
static const char *library_key(const struct trace *trace, const char *name)
{
    const char *stem = text_or(library_stem(name), path_name(name));
    const char *module = text_or(text_before(stem, ".cpython-"), text_before(stem, ".abi3"));
    if (module || *stem == '_')
        stem = path_join(path_name(path_parent(name)), text_or(module, stem));
    return text_format("%s%s", portable_names(trace, stem),
                       library_is_private_copy(name) ? " (private)" : "");
}

static const char *identity_of(const struct trace *trace, const struct file *file, bool is_made_up)
{
    const struct package *package = trace_package(trace, file->package);
    const char *version = text_or(file->version, "");
    if (package && !file_is_altered(file))
        return text_format("%s %d %s %s %s", version, file->origin, text_or(package->name, ""),
                           text_or(package->version, ""), text_or(package->build, ""));
    return text_format("%s %" PRId64, version, is_made_up ? 0 : file->size);
}

static const char *source_shown(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    if (!package)
        return file->path;
    return text_format("%s%s%s%s", words_origin_briefly(trace, file), package->build ? " " : "",
                       text_or(package->build, ""), file_is_altered(file) ? " (altered)" : "");
}

static void add_library(struct profile *profile, const struct trace *trace,
                        const struct library *library)
{
    const struct file *file = library->file;
    const struct package *package = trace_package(trace, file->package);
    const char *path = portable_names(trace, file->path), *source = source_shown(trace, file);
    bool is_made_up = !text_equal(path, file->path) && !file->component;
    const char *identity = identity_of(trace, file, is_made_up && file->state != FILE_PRESENT);
    bool goes_by_soname = file->component && file->soname && !library_is_private_copy(file->path);
    const char *key = library_key(trace, goes_by_soname ? file->soname : file->path);
    const char *label = file->component || !text_contains(key, "/") ? library_label(file) : key;
    add_aspect(
        profile,
        (struct aspect){
            .kind = file->component ? ASPECT_CUDA_LIBRARY : ASPECT_LIBRARY,
            .key = key,
            .subject = file->component && library_is_private_copy(file->path)
                           ? text_format("%s (private)", label)
                           : label,
            .exact = text_format("%s %s", identity, path),
            .portable = text_format("%s %s", identity, portable_path(trace, file->path)),
            .shown = file->version ? text_format("%s from %s", file->version, source) : source,
            .detail = text_format("%s, %" PRId64 " bytes, %s", file->path, file->size,
                                  words_how_found(trace, library->load)),
            .package = package && !file->component ? package->name : NULL,
        });
}

static void add_libraries(struct profile *profile, const struct trace *trace)
{
    library_list libraries = libraries_of(trace), cuda = libraries_of_cuda(&libraries);
    list_each (library, &cuda)
        add_library(profile, trace, library);
    list_each (library, &libraries)
        if (!library->file->component && !library->repeats)
            add_library(profile, trace, library);
    /* A wrong copy that made a request fail is the difference that matters most. */
    library_list undone = libraries_undone(trace);
    list_each (library, &undone)
        add_library(profile, trace, library);
    file_list holders = libraries_with_static_runtime(trace, &libraries);
    list_each (file, &holders)
        add_fact(profile, ASPECT_CUDA_LIBRARY, "cudart (static)", file->static_cudart_version);
    list_each (load, &trace->loads)
        if (load->failed && load->name && !load_was_undone(trace, load))
            add_aspect(profile, (struct aspect){.kind = ASPECT_FAILURE,
                                                .subject = library_key(trace, load->name),
                                                .exact = "",
                                                .shown = wording_failure(load)});
}

static void add_framework(struct profile *profile, const struct trace *trace,
                          const struct framework *framework)
{
    const char *build = framework_build_words(framework);
    const char *shown = text_format("%s%s", text_or(framework->version, "unknown version"),
                                    build ? text_format(" (%s)", build) : "");
    const char *directory = text_or(framework->directory, "");
    add_aspect(profile,
               (struct aspect){
                   .kind = ASPECT_FRAMEWORK,
                   .subject = framework->name,
                   .exact = text_format("%s %s", shown, portable_names(trace, directory)),
                   .portable = text_format("%s %s", shown, portable_path(trace, directory)),
                   .shown = shown,
                   .detail = framework->directory,
               });
}

static void add_python(struct profile *profile, const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported)
            add_framework(profile, trace, framework);
    list_each (python, &trace->pythons) {
        add_fact(profile, ASPECT_PYTHON, "Python", python->version);
        list_each (module, &python->modules) {
            const struct package *package = trace_package(trace, module->package);
            const char *as_framework = text_format("%d %s", ASPECT_FRAMEWORK, module->name);
            if (package && !map_has(&profile->by_key, as_framework))
                add_fact(profile, ASPECT_PYTHON, module->name, package->version);
        }
    }
}

static const char *code_outcome(const struct gpu_module *module)
{
    if (module->outcome == OUTCOME_UNUSED || module->made_at_run_time)
        return module->outcome == OUTCOME_FAILED ? "failed" : NULL;
    if (module->outcome == OUTCOME_FAILED)
        return "failed";
    return text_format("%s %s", module->outcome == OUTCOME_SASS ? "SASS" : "JIT from",
                       text_or(module->chosen, "unknown"));
}

static void add_gpu_side(struct profile *profile, const struct trace *trace)
{
    const struct driver *driver = trace->driver;
    if (driver && driver->init_result.known)
        add_fact(profile, ASPECT_GPU, "cuInit", driver_result_text(driver->init_result.value));
    if (driver)
        add_fact(profile, ASPECT_GPU, "the driver's CUDA", driver->cuda_version);
    if (trace->gpu_host)
        add_fact(profile, ASPECT_SETTING, "kernel module", trace->gpu_host->kernel_version);
    list_each (gpu, &trace->gpus)
        add_fact(profile, ASPECT_GPU, "GPU", text_or(gpu->arch, gpu->name));
    list_each (module, &ending_of(trace)->gpu_modules)
        if (module->owner)
            add_fact(profile, ASPECT_GPU_CODE,
                     text_format("GPU code of %s", library_key(trace, module->owner)),
                     code_outcome(module));
}

static void add_ending(struct profile *profile, const struct trace *trace)
{
    const struct python_exception *exception = ending_of(trace)->exception;
    profile->signs_of_failure = ending_of(trace)->failed + (exception != NULL);
    if (trace->run.kind == RUN_SNAPSHOT)
        return;
    const char *exit = text_or(wording_exit(&trace->run), "an end that was not seen");
    add_aspect(profile, (struct aspect){
                            .kind = ASPECT_ENDING,
                            .subject = "ending",
                            .exact = text_format("%s %s", exit, exception ? exception->type : ""),
                            .shown = text_or(exception_text(exception), exit),
                            .detail = exception ? exit : NULL,
                        });
}

/* A wrapper script may set them, so they are taken from the process that loaded CUDA, or else
 * from the last that loaded anything. */
static const variable_list *variables_in_force(const struct trace *trace)
{
    const struct load *telling = list_last(&trace->loads);
    list_each (load, &trace->loads) {
        if (library_component(load->name)) {
            telling = load;
            break;
        }
    }
    const struct process *process = telling ? trace_process(trace, telling->process) : NULL;
    return process && process->environment.count ? &process->environment : &trace->run.environment;
}

static void add_settings(struct profile *profile, const struct trace *trace)
{
    const variable_list *variables = variables_in_force(trace);
    list_each (variable, variables)
        if (text_matches_any(variable->name, telling_variables))
            add_aspect(profile,
                       (struct aspect){.kind = ASPECT_SETTING,
                                       .subject = variable->name,
                                       .portable = portable_path_list(trace, variable->value),
                                       .shown = *variable->value ? variable->value : "empty"});
    add_fact(profile, ASPECT_SETTING, "glibc", trace->run.glibc);
    add_fact(profile, ASPECT_SETTING, "machine", trace->run.machine);
}

/* A title may hold a prefix, so findings of one id are told apart by the request that failed. */
static void add_finding(struct profile *profile, const struct trace *trace,
                        const struct finding *finding)
{
    const struct load *cited = list_first(&finding->fault.loads);
    const char *request = cited && cited->name ? library_key(trace, cited->name) : "";
    add_aspect(profile, (struct aspect){.kind = ASPECT_FINDING,
                                        .key = text_format("%s %s", finding->id, request),
                                        .subject = finding->id,
                                        .exact = "",
                                        .shown = finding->title});
}

struct profile *profile_of(const struct trace *trace, const finding_list *findings)
{
    struct profile *profile = NEW(struct profile);
    list_each (finding, findings)
        if (finding->severity != SEVERITY_NOTE && !text_equal(finding->id, FINDING_OF_TIMING))
            add_finding(profile, trace, finding);
    add_python(profile, trace);
    add_libraries(profile, trace);
    add_gpu_side(profile, trace);
    add_ending(profile, trace);
    add_settings(profile, trace);
    list_each (aspect, &profile->aspects) {
        aspect->exact = joined_values(&aspect->exact_set);
        aspect->portable = joined_values(&aspect->portable_set);
    }
    return profile;
}

struct profile *profile_copy(const struct profile *profile)
{
    struct profile *copy = NEW(struct profile);
    copy->signs_of_failure = profile->signs_of_failure;
    list_each (aspect, &profile->aspects) {
        struct aspect *twin = NEW(struct aspect);
        *twin = (struct aspect){.kind = aspect->kind,
                                .key = text_copy(aspect->key),
                                .subject = text_copy(aspect->subject),
                                .exact = text_copy(aspect->exact),
                                .portable = text_copy(aspect->portable),
                                .shown = text_copy(aspect->shown),
                                .detail = text_copy(aspect->detail),
                                .package = text_copy(aspect->package)};
        map_put(&copy->by_key, twin->key, twin);
        list_push(&copy->aspects, twin);
    }
    return copy;
}

const char *profile_signature(const struct profile *profile)
{
    string_list lines = {0};
    list_each (aspect, &profile->aspects)
        if (aspect->kind < ASPECT_SETTING)
            list_push(&lines, text_format("%s=%s", aspect->key, aspect->exact));
    strings_sort(&lines);
    return text_join(&lines, "\n");
}

const struct aspect *profile_failure(const struct profile *profile, const struct aspect *aspect)
{
    if (aspect->kind != ASPECT_LIBRARY && aspect->kind != ASPECT_CUDA_LIBRARY)
        return NULL;
    const char *key = text_format("%d %s", ASPECT_FAILURE, text_after(aspect->key, " "));
    return map_get(&profile->by_key, key);
}
