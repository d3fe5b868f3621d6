#include "views/wording.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "output/redact.h"
#include "views/libraries.h"
#include "words/phrases.h"

#define CHOSEN_BY "chosen by "

enum {
    MOST_NAMED_MODELS = 3
};

static const char *const rule_words[] = {
    [FOUND_BY_UNKNOWN] = "unknown",
    [FOUND_BY_RPATH] = "RPATH",
    [FOUND_BY_LD_LIBRARY_PATH] = "LD_LIBRARY_PATH",
    [FOUND_BY_RUNPATH] = "RUNPATH",
    [FOUND_BY_LD_SO_CACHE] = "ld.so.cache",
    [FOUND_BY_DEFAULT_PATH] = "default path",
    [FOUND_BY_PATH] = "its path",
    [FOUND_BY_LD_PRELOAD] = "LD_PRELOAD",
};

static const char *const state_words[] = {
    [FILE_PRESENT] = NULL,
    [FILE_DELETED] = "deleted since it loaded",
    [FILE_REPLACED] = "replaced since it loaded",
    [FILE_UNREADABLE] = "cannot be read",
};

const char *wording_state(const struct file *file)
{
    return state_words[file->state];
}

const char *wording_owner(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    if (package && package->installer != INSTALLER_TOOLKIT) {
        const char *installer = text_or(enum_name(&installer_names, package->installer),
                                        enum_name(&origin_names, file->origin));
        return text_trim(text_format("%s %s %s", installer, text_or(package->name, ""),
                                     text_or(package->version, "")));
    }
    if (file->toolkit)
        return text_format("toolkit %s", file->toolkit);
    if (file->origin == ORIGIN_SYSTEM)
        return text_format("system %s", path_parent(file->path));
    return path_parent(file->path);
}

const char *wording_owner_briefly(const struct trace *trace, const struct file *file)
{
    const char *owner = wording_owner(trace, file);
    const char *version = file->version ? text_format(" %s", file->version) : NULL;
    bool repeats = version && text_ends_with(owner, version);
    return repeats ? text_slice(owner, strlen(owner) - strlen(version)) : owner;
}

const char *wording_environment(const struct trace *trace, const char *prefix)
{
    const struct environment *environment = trace_environment(trace, prefix);
    if (!environment || !environment->name || environment->kind == ENVIRONMENT_SYSTEM)
        return prefix;
    return text_format("%s \"%s\"", environment->kind == ENVIRONMENT_CONDA ? "conda env" : "venv",
                       environment->name);
}

const char *wording_framework_build(const struct framework *framework)
{
    if (framework->built_for_cuda)
        return text_format("built for CUDA %s", framework->built_for_cuda);
    if (framework->built_for_rocm)
        return text_format("built for ROCm %s", framework->built_for_rocm);
    return framework->cpu_only ? "a CPU build" : NULL;
}

const char *wording_rule(enum found_by rule, const char *tag_owner)
{
    bool is_tag = rule == FOUND_BY_RPATH || rule == FOUND_BY_RUNPATH;
    if (is_tag && tag_owner)
        return text_format("%s of %s", rule_words[rule], path_name(tag_owner));
    return rule_words[rule];
}

const char *wording_python_caller(const struct trace *trace, const struct load *load)
{
    list_each (framework, &trace->frameworks)
        if (path_is_inside(load->python_caller, framework->directory))
            return framework->name;
    const char *inside = text_or(text_after(load->python_caller, "/site-packages/"),
                                 text_after(load->python_caller, "/dist-packages/"));
    return text_before(inside, "/");
}

static const char *path_chooser(const struct trace *trace, const struct load *load)
{
    if (load->kind == LOAD_INTERPRETER)
        return "the program's header";
    const char *caller = wording_python_caller(trace, load);
    if (caller && library_component(load->path))
        return text_format(CHOSEN_BY "%s'%s preload", caller,
                           text_ends_with(caller, "s") ? "" : "s");
    const char *chooser = caller ? caller : path_name(load->requested_by);
    if (text_starts_with(chooser, "_ctypes."))
        chooser = "Python code (ctypes)";
    return chooser ? text_format("path, given by %s", chooser) : rule_words[FOUND_BY_PATH];
}

const char *wording_found_by(const struct trace *trace, const struct load *load)
{
    const char *rule = load->found_by == FOUND_BY_PATH
                           ? path_chooser(trace, load)
                           : wording_rule(load->found_by, load->tag_owner);
    bool is_inferred = !load->found_by_observed && load->found_by != FOUND_BY_UNKNOWN;
    return is_inferred ? text_format("%s (inferred)", rule) : rule;
}

const char *wording_how_found(const struct trace *trace, const struct load *load)
{
    const char *rule = wording_found_by(trace, load);
    if (load->found_by == FOUND_BY_UNKNOWN)
        return "found by an unknown rule";
    return text_starts_with(rule, CHOSEN_BY) ? rule : text_format("found by %s", rule);
}

const char *wording_failure(const struct load *load)
{
    if (load->error)
        return load->error;
    if (load_error(load))
        return text_format("%s (inferred)", load_error(load));
    return load->path ? "a file was found, but it did not load" : "no such file was found";
}

const char *wording_loss(const struct trace *trace, const struct load *winner,
                         const struct rival *rival)
{
    const char *rule = wording_rule(winner->found_by, winner->tag_owner);
    const struct file *file = trace_file(trace, rival->path),
                      *won = trace_file(trace, winner->path);
    const char *caller = wording_python_caller(trace, winner);
    switch (rival->loss) {
    case LOST_SEARCHED_LATER:
        if (rival->rule == winner->found_by && text_equal(rival->tag_owner, winner->tag_owner))
            return text_format("it comes later in %s", rule);
        return text_format("%s is searched before %s", rule,
                           wording_rule(rival->rule, rival->tag_owner));
    case LOST_NOT_SEARCHED:
        return "its folder is not on the search path";
    case LOST_OTHER_SONAME:
        return text_format("it is %s, not the %s that was needed",
                           text_or(file ? file->soname : NULL, path_name(rival->path)),
                           text_or(won ? won->soname : NULL, path_name(winner->path)));
    case LOST_TO_PATH:
        return text_format("%s opened another copy by its path, with no search",
                           text_or(caller, "the program"));
    case LOST_TO_PRELOAD:
        return "LD_PRELOAD loaded another copy first";
    case LOST_TO_EARLIER:
        return "another copy was already loaded";
    case LOST_OTHER_MACHINE:
        return "it is built for another architecture";
    case LOST_ALSO_LOADED:
        return "it loaded too";
    case LOST_UNKNOWN:
        break;
    }
    return "the loader found another copy";
}

const char *wording_gpus(const gpu_list *gpus)
{
    string_list all = {0}, models = {0}, counted = {0};
    list_each (gpu, gpus) {
        const char *name = text_or(gpu->name, "a GPU");
        list_push(&all, gpu->arch ? text_format("%s (%s)", name, gpu->arch) : name);
        strings_push_unique(&models, list_last(&all));
    }
    list_each (model, &models) {
        size_t count = 0;
        list_each (one, &all)
            count += text_equal(one, model);
        list_push(&counted, count > 1 ? text_format("%zu x %s", count, model) : model);
    }
    return phrase_list(&counted, MOST_NAMED_MODELS);
}

/* libiberty's, whose header clashes with <string.h>. glibc has an equal only from 2.32. */
const char *strsigno(int signal);

const char *wording_exit(const struct run *run)
{
    if (run->exit_signal.known) {
        const char *name = strsigno((int)run->exit_signal.value);
        return text_starts_with(name, "SIG")
                   ? text_format("killed by %s", name)
                   : text_format("killed by signal %" PRId64, run->exit_signal.value);
    }
    return run->exit_code.known ? text_format("exit status %" PRId64, run->exit_code.value) : NULL;
}

const char *wording_command(const string_list *command)
{
    string_list words = {0};
    list_each (word, command)
        list_push(&words, text_ends_with(word, REDACTED) ? word : escape_for_shell(word));
    return text_join(&words, " ");
}
