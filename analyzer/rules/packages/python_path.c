#include "rules/packages/python_path.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"

/* What else the program imported from there, and might then miss. */
static const char *first_neighbor(const struct trace *trace, const struct import *stray)
{
    import_list imports = imports_of(trace);
    list_each (import, &imports)
        if (text_equal(path_parent(import->location), path_parent(stray->location)) &&
            !text_equal(import->name, stray->name) && *import->name != '_' &&
            !import_hidden(trace, import).location)
            return import->name;
    return NULL;
}

static void fix_python_path(const struct trace *trace, struct finding *finding,
                            const struct import *stray)
{
    const struct process *process = trace_process(trace, stray->process);
    const char *value = trace_variable(trace, stray->process, "PYTHONPATH");
    string_list entries = text_words(value, ":"), guilty = {0};
    list_each (entry, &entries) {
        const char *folder = path_normalize(path_join(process ? process->directory : NULL, entry));
        if (text_equal(graph_real_path(trace, folder), path_parent(stray->location)))
            list_push(&guilty, entry);
    }
    finding->how = text_format("PYTHONPATH has %s, and comes before the environment.",
                               text_or(list_first(&guilty), path_parent(stray->location)));
    if (guilty.count && text_equal(value, trace_variable(trace, 0, "PYTHONPATH")))
        fix_path_drop(&finding->fix, "PYTHONPATH", value, &guilty);
    fix_advise(&finding->fix, "Take that entry out of PYTHONPATH wherever it is set.");
    if (first_neighbor(trace, stray))
        fix_advise(&finding->fix,
                   "Other packages came from there too, such as %s, so check that the environment "
                   "has them.",
                   first_neighbor(trace, stray));
}

void fix_stray_package(const struct trace *trace, struct finding *finding,
                       const struct import *stray)
{
    const struct package *package = stray->package;
    if (stray->place == PLACE_USER_SITE) {
        finding->how =
            "`pip install --user`, or a pip that could not write to its environment, put it "
            "where every Python of this version looks first.";
        /* A framework brings its dependencies and companions along, and they must go with it. */
        if (!stray->framework && first_neighbor(trace, stray) && package_is_published(package)) {
            fix_remove(&finding->fix, package);
            return;
        }
        fix_set_variable(&finding->fix, "PYTHONNOUSERSITE", "1");
        fix_advise(&finding->fix, "Hide the user site, here and in your shell's startup file.");
    } else if (stray->place == PLACE_PYTHONPATH) {
        fix_python_path(trace, finding, stray);
    } else if (package && (stray->place == PLACE_ENVIRONMENT || package->editable)) {
        fix_remove(&finding->fix, package);
    } else {
        finding->how =
            "Python looks in the script's folder, or the current one, before the environment.";
        fix_advise(&finding->fix, "Run from another folder, or rename %s.",
                   escape_for_shell(stray->location));
    }
}
