/* A file that a package lists is gone. */
#include "base/path.h"
#include "base/text.h"
#include "graph/imports.h"
#include "knowledge/components.h"
#include "rules/packages/trouble.h"
#include "words/packages.h"

/* A library of that name, which the package's environment got from somewhere else. */
static const struct load *stand_in_for(const struct trace *trace, const struct package *package,
                                       const char *lost)
{
    list_each (load, &trace->loads)
        if (!load->failed && load->path && text_equal(path_name(load->name), path_name(lost)) &&
            graph_environment(trace, load->process) == package->seen_from &&
            !path_is_inside(load->path, package->seen_from->prefix))
            return load;
    return NULL;
}

/* The restored library would still get its other parts from there, unless more is wanted of it. */
static void drop_folder_of(const struct trace *trace, struct fix *fix, const struct load *stand_in)
{
    const char *family = component_family(library_component(stand_in->name));
    const char *folder = path_parent(stand_in->opened),
               *value = trace_variable(trace, 0, "LD_LIBRARY_PATH");
    size_t parts = 0, others = 0;
    list_each (load, &trace->loads)
        if (!load->failed && text_equal(path_parent(load->opened), folder) &&
            !text_equal(load->path, stand_in->path))
            *(text_equal(component_family(library_component(load->name)), family) ? &parts
                                                                                  : &others) += 1;
    string_list entries = text_words(value, ":"), guilty = {0};
    list_each (entry, &entries)
        if (folder && text_equal(path_normalize(entry), path_normalize(folder)))
            list_push(&guilty, entry);
    if (parts && guilty.count && !others)
        fix_path_drop(fix, "LD_LIBRARY_PATH", value, &guilty);
    if (parts && guilty.count)
        fix_advise(fix, "Keep %s off LD_LIBRARY_PATH, or its other parts still come from there.",
                   folder);
}

/* Without its __init__.py a folder still imports, as an empty module. */
static const struct run_error *error_of_loss(const struct trace *trace,
                                             const struct package *package, const char *lost)
{
    const char *module = module_of_file(path_relative(lost, package->site));
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        struct miss miss = miss_parse(error->message);
        if (module && (text_equal(miss.module, module) || text_equal(miss_whole(miss), module)))
            return error;
    }
    return NULL;
}

static void check_package(const struct trace *trace, finding_list *findings,
                          const struct package *package)
{
    const char *lost = package->lost_files.items[0];
    const struct run_error *error = NULL;
    const struct load *stand_in = NULL;
    list_each (path, &package->lost_files)
        if (!error && !stand_in &&
            ((error = error_of_loss(trace, package, path)) ||
             (stand_in = stand_in_for(trace, package, path))))
            lost = path;
    if (!error && !stand_in && trace->run.kind != RUN_DOCTOR)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_PACKAGE_INCOMPLETE, stand_in ? HARM_REAL : HARM_LATENT,
                    "%s has lost %s%s.", package_label(package),
                    stand_in ? path_name(lost) : text_or(path_relative(lost, package->site), lost),
                    stand_in ? ", and a copy from elsewhere loads in its place" : "");
    if (stand_in)
        finding_because(finding, "That copy is %s.", stand_in->path);
    list_each (path, &package->lost_files)
        finding_evidence(finding, "%s is listed, and is not on disk", path);
    finding->how = "It was deleted, perhaps with another package that shared its folder, or an "
                   "install stopped part way.";
    finding_explains(finding, error);
    finding_concerns(finding, SUBJECT_FILE, stand_in ? stand_in->path : NULL);
    finding_concerns(finding, SUBJECT_FILE, lost);
    fix_restore(&finding->fix, package);
    if (stand_in)
        drop_folder_of(trace, &finding->fix, stand_in);
}

void rule_package_incomplete(const struct trace *trace, finding_list *findings)
{
    list_each (package, &trace->packages)
        if (package->lost_files.count && package->seen_from)
            check_package(trace, findings, package);
}
