#include "rules/packages/python_path.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "trace/torch.h"

const char *stray_source(const struct stray *stray)
{
    if (stray->place == PLACE_USER_SITE)
        return "your user site";
    return stray->place == PLACE_PYTHONPATH ? "PYTHONPATH" : path_parent(stray->directory);
}

/* The entry of sys.path that it was found in, links unresolved. */
static const char *found_in(const struct python *python, const struct stray *stray)
{
    list_each (module, &python->modules)
        if (module->file && text_equal(module->name, stray->name))
            return path_normalize(path_parent(path_parent(module->file)));
    return path_parent(stray->directory);
}

static bool environment_has(const struct trace *trace, const struct python *python,
                            const char *name)
{
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->name, name) && framework->place == PLACE_ENVIRONMENT &&
            text_equal(framework->environment, python->environment))
            return true;
    list_each (extension, &trace->extensions)
        if (text_equal(extension->name, name) && extension->hidden)
            return true;
    return false;
}

/* What else the program imported from there, and might then miss. */
static const char *first_neighbor(const struct trace *trace, const struct python *python,
                                  const struct stray *stray)
{
    list_each (module, &python->modules)
        if (path_is_inside(module->file, found_in(python, stray)) &&
            !text_equal(module->name, stray->name) && !text_starts_with(module->name, "_") &&
            !environment_has(trace, python, module->name))
            return module->name;
    return NULL;
}

static void fix_user_site(const struct trace *trace, struct finding *finding,
                          const struct python *python, const struct stray *stray)
{
    finding->how = "`pip install --user`, or a pip that could not write to its environment, put it "
                   "where every Python of this version looks first.";
    bool is_framework = trace_framework_at(trace, stray->directory) != NULL;
    /* A framework brings its dependencies and companions along, and they must go with it. */
    if (!is_framework && first_neighbor(trace, python, stray) &&
        package_is_published(stray->package)) {
        fix_remove(&finding->fix, stray->package);
        return;
    }
    fix_set_variable(&finding->fix, "PYTHONNOUSERSITE", "1");
    finding->fix.advice = "Hide the user site, here and in your shell's startup file.";
}

static void fix_python_path(const struct trace *trace, struct finding *finding,
                            const struct python *python, const struct stray *stray)
{
    const struct process *process = trace_process(trace, python->process);
    const char *value = trace_variable(trace, python->process, "PYTHONPATH");
    string_list entries = text_words(value, ":"), guilty = {0};
    list_each (entry, &entries) {
        const char *folder = path_normalize(path_join(process ? process->directory : NULL, entry));
        if (text_equal(folder, found_in(python, stray)) ||
            text_equal(folder, path_parent(stray->directory)))
            list_push(&guilty, entry);
    }
    finding->how = text_format("PYTHONPATH has %s, and comes before the environment.",
                               guilty.count ? guilty.items[0] : path_parent(stray->directory));
    if (guilty.count && text_equal(value, trace_variable(trace, 0, "PYTHONPATH")))
        fix_path_drop(&finding->fix, "PYTHONPATH", value, &guilty);
    finding->fix.advice = "Take that entry out of PYTHONPATH wherever it is set.";
    const char *neighbor = first_neighbor(trace, python, stray);
    if (neighbor)
        finding->fix.advice =
            text_format("%s Other packages came from there too, such as %s, so check "
                        "that the environment has them.",
                        finding->fix.advice, neighbor);
}

void fix_stray_package(const struct trace *trace, struct finding *finding,
                       const struct stray *stray)
{
    const struct python *python = trace_python_of(trace, stray->process);
    if (python && stray->place == PLACE_USER_SITE) {
        fix_user_site(trace, finding, python, stray);
    } else if (python && stray->place == PLACE_PYTHONPATH) {
        fix_python_path(trace, finding, python, stray);
    } else if (stray->package && (stray->place == PLACE_ENVIRONMENT || stray->package->editable)) {
        fix_remove(&finding->fix, stray->package);
    } else {
        finding->how = "Python looks in the script's folder, or the current one, before the "
                       "environment.";
        finding->fix.advice = text_format("Run from another folder, or rename %s.",
                                          escape_for_shell(stray->directory));
    }
}
