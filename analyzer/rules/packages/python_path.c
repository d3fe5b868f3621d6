/* How to stop Python finding a package outside its environment. */
#include "rules/packages/trouble.h"

/* What else the program imported from there, and might then miss. */
static const char *first_neighbor(const struct trace *trace, const struct import *stray)
{
    const struct import *neighbor =
        first_of(other, imports_of(trace),
                 text_equal(path_parent(other->location), path_parent(stray->location)) &&
                     !text_equal(other->name, stray->name) && *other->name != '_' &&
                     !import_hidden(trace, other).location);
    return maybe(neighbor, name);
}

static void fix_python_path(const struct trace *trace, struct finding *finding,
                            const struct import *stray)
{
    const char *folder = path_parent(stray->location), *neighbor = first_neighbor(trace, stray);
    string_list guilty = path_entries_for(trace, stray->process, "PYTHONPATH", folder);
    finding->how = text_format("PYTHONPATH has %s, and comes before the environment.",
                               text_or(list_first(&guilty), folder));
    if (text_equal(trace_variable(trace, stray->process, "PYTHONPATH"),
                   trace_variable(trace, 0, "PYTHONPATH")))
        fix_path_drop(&finding->fix, stray->process, "PYTHONPATH", folder);
    fix_advise(&finding->fix, "Take that entry out of PYTHONPATH wherever it is set.");
    if (neighbor)
        fix_advise(&finding->fix,
                   "Other packages came from there too, such as %s, so check that the environment "
                   "has them.",
                   neighbor);
}

void fix_stray_package(struct finding *finding, const struct import *stray)
{
    const struct package *package = stray->package;
    if (stray->place == PLACE_USER_SITE) {
        finding->how =
            "`pip install --user`, or a pip that could not write to its environment, put it "
            "where every Python of this version looks first.";
        /* A framework brings its dependencies and companions along, and they must go with it. */
        if (!stray->framework && first_neighbor(finding->trace, stray) &&
            package_is_published(package)) {
            fix_remove(&finding->fix, package);
            return;
        }
        fix_set_variable(&finding->fix, "PYTHONNOUSERSITE", "1");
        fix_advise(&finding->fix, "Hide the user site, here and in your shell's startup file.");
    } else if (stray->place == PLACE_PYTHONPATH) {
        fix_python_path(finding->trace, finding, stray);
    } else if (package && (stray->place == PLACE_ENVIRONMENT || package->editable)) {
        fix_remove(&finding->fix, package);
    } else {
        finding->how =
            "Python looks in the script's folder, or the current one, before the environment.";
        fix_advise(&finding->fix, "Run from another folder, or rename %s.",
                   escape_for_shell(stray->location));
    }
}
