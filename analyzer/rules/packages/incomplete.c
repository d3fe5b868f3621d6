/* A file that a package lists is gone. */
#include "rules/packages/trouble.h"

/* A library of that name, which the package's environment got from somewhere else. */
static const struct load *stand_in_for(const struct trace *trace, const struct environment *home,
                                       const char *lost)
{
    return first_of(load, trace->loads,
                    !load->failed && load->path &&
                        text_equal(path_name(load->name), path_name(lost)) &&
                        graph_environment(trace, load->process) == home &&
                        !path_is_inside(load->path, home->prefix));
}

/* The restored library would still get its other parts from there, unless more is wanted of it. */
static void drop_folder_of(struct fix *fix, const struct load *stand_in)
{
    const char *folder = path_parent(stand_in->opened);
    load_list beside = loads_beside(fix->trace, stand_in);
    size_t parts = count_of(load, beside,
                            text_equal(library_family(load->name), library_family(stand_in->name)));
    if (!parts || !path_entries_for(fix->trace, 0, "LD_LIBRARY_PATH", folder).count)
        return;
    if (parts == beside.count)
        fix_path_drop(fix, 0, "LD_LIBRARY_PATH", folder);
    fix_advise(fix, "Keep %s off LD_LIBRARY_PATH, or its other parts still come from there.",
               folder);
}

RULE(rule_package_incomplete, package, trace->packages)
{
    const struct run_error *error = NULL;
    const struct load *stand_in = NULL;
    const char *lost = package->seen_from ? list_first(&package->lost_files) : NULL;
    if (!lost)
        return;
    list_each (path, &package->lost_files) {
        /* Without its __init__.py a folder still imports, as an empty module. */
        string_list modules = {0};
        strings_push_unique(&modules, module_of_file(path_relative(path, package->site)));
        error = error_missing(trace, modules);
        stand_in = error ? NULL : stand_in_for(trace, package->seen_from, path);
        if (error || stand_in) {
            lost = path;
            break;
        }
    }
    if (!error && !stand_in && trace->run.kind != RUN_DOCTOR)
        return;
    finding_add(finding, FINDING_PACKAGE_INCOMPLETE, stand_in ? HARM_REAL : HARM_LATENT,
                "%s has lost %s%s.", package_label(package),
                stand_in ? path_name(lost) : text_or(path_relative(lost, package->site), lost),
                stand_in ? ", and a copy from elsewhere loads in its place" : "");
    list_each (path, &package->lost_files)
        finding_evidence(finding, "%s is listed, and is not on disk", path);
    finding->how = "It was deleted, perhaps with another package that shared its folder, or an "
                   "install stopped part way.";
    finding_explains(finding, error);
    finding_concerns(finding, SUBJECT_FILE, maybe(stand_in, path));
    finding_concerns(finding, SUBJECT_FILE, lost);
    fix_restore(&finding->fix, package);
    if (stand_in) {
        finding_because(finding, "That copy is %s.", stand_in->path);
        drop_folder_of(&finding->fix, stand_in);
    }
}
