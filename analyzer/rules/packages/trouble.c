#include "rules/packages/trouble.h"

bool failed_to_load(const struct trace *trace, const struct package *package, const char *location)
{
    list_each (error, &ending_of(trace)->program_errors) {
        bool is_of_loading = text_matches_any(error->type, "ImportError ModuleNotFoundError") ||
                             text_matches_any(error->message, "*.so *.so[!a-z]*");
        const char *const files[] = {graph_real_path(trace, error->import),
                                     is_of_loading ? error->source : NULL};
        array_each (file, files)
            if (path_is_inside(*file, location) ||
                (package && graph_path_owner(trace, *file) == package))
                return true;
    }
    return false;
}

const struct run_error *error_missing(const struct trace *trace, string_list names)
{
    return first_of(error, ending_of(trace)->program_errors,
                    error->miss.module && (strings_contain(&names, miss_whole(error->miss)) ||
                                           strings_contain(&names, error->miss.module)));
}

void finding_concerns_release(struct finding *finding, const struct package *package)
{
    if (package)
        finding_concerns(finding, SUBJECT_TOPIC, text_format("the release of %s", package->record));
}

void finding_concerns_dependents(struct finding *finding, const struct package *package,
                                 const struct package *other)
{
    if (package && other && !text_equal(package->version, other->version) &&
        !any_of(need, needs_on(finding->trace, package),
                need_is_unmet(need) && !need_allows(need, other->version)))
        finding_concerns_release(finding, package);
}

void fix_lesser_build(struct fix *fix, const struct package *package, const char *otherwise)
{
    const struct lesser_build *lesser = lesser_build_of(package_python_name(package));
    if (lesser && lesser->conda && package_is_conda(package))
        fix_require(fix, package, NULL, lesser->conda);
    else if (lesser && lesser->pypi && !text_equal(lesser->pypi, package_python_name(package)))
        fix_swap(fix, package, lesser->pypi);
    fix->otherwise = text_or(maybe(lesser, advice), otherwise);
}
