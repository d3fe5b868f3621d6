#include "rules/packages/trouble.h"

#include "base/path.h"
#include "base/text.h"
#include "knowledge/build_tools.h"
#include "knowledge/python_packages.h"
#include "trace/torch.h"

run_error_list errors_of_program(const struct trace *trace)
{
    run_error_list errors = {0};
    list_each (error, &ending_of(trace)->distinct) {
        const struct python *python = trace_python_of(trace, error->process);
        if (ending_of(trace)->is_troubled &&
            !(python && path_is_of_isolated_build(text_join(&python->search_path, ":"))))
            list_push(&errors, error);
    }
    return errors;
}

const char *error_source(const struct trace *trace, const struct run_error *error)
{
    return graph_real_path(trace, text_or(frames_caller(&error->frames), error->file));
}

bool failed_to_load(const struct trace *trace, const struct package *package, const char *location)
{
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        bool is_of_loading = text_matches_any(error->type, "ImportError ModuleNotFoundError") ||
                             text_matches_any(error->message, "*.so *.so[!a-z]*");
        const char *const files[] = {graph_real_path(trace, error_import(error)),
                                     is_of_loading ? error_source(trace, error) : NULL};
        array_each (file, files)
            if (path_is_inside(*file, location) ||
                (package && graph_path_owner(trace, *file) == package))
                return true;
    }
    return false;
}

const struct run_error *error_missing(const struct trace *trace, const string_list *names)
{
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        struct miss miss = miss_parse(error->message);
        if (miss.module &&
            (strings_contain(names, miss_whole(miss)) || strings_contain(names, miss.module)))
            return error;
    }
    return NULL;
}

void finding_explains(struct finding *finding, const struct run_error *error)
{
    finding->fault.error = error ? error : finding->fault.error;
    finding_concerns(finding, SUBJECT_TOPIC, error ? error->message : NULL);
}

void finding_concerns_release(struct finding *finding, const struct package *package)
{
    if (package)
        finding_concerns(finding, SUBJECT_TOPIC, text_format("the release of %s", package->record));
}

void finding_concerns_dependents(const struct trace *trace, struct finding *finding,
                                 const struct package *package, const struct package *other)
{
    if (!package || !other || text_equal(package->version, other->version))
        return;
    need_list needs = needs_on(trace, package);
    list_each (need, &needs)
        if (need_is_unmet(need) && !need_allows(need, other->version))
            return;
    finding_concerns_release(finding, package);
}

void fix_lesser_build(struct fix *fix, const struct package *package)
{
    const struct lesser_build *lesser = lesser_build_of(package_python_name(package));
    if (lesser && lesser->conda && package_is_conda(package))
        fix_require(fix, package, (struct fix_request){.conda = lesser->conda});
    else if (lesser && lesser->pypi && !text_equal(lesser->pypi, package_python_name(package)))
        fix_swap(fix, package, lesser->pypi);
    fix->otherwise = text_or(lesser ? lesser->advice : NULL, fix->otherwise);
}
