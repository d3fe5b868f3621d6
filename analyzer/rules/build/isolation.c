/* pip and uv build a package from source in a throwaway environment, which holds only what the
 * package declares that it needs. Most that compile against torch leave torch out. */
#include "rules/build/build.h"

/* An older setuptools needs the wheel package to build a wheel. */
#define SETUPTOOLS_WITH_WHEEL "70.1"

/* The nearest `pip install`, `pip wheel` or `uv pip install` above it. */
static const struct process *installer_of(const struct trace *trace, int process_id)
{
    const struct process *process = trace_process(trace, process_id);
    while (process && (process = trace_parent(trace, process))) {
        const char *command = text_join(&process->arguments, " ");
        if (text_matches_any(command, "*pip*?install?* *pip*?wheel?*") &&
            !text_contains(command, "__pip-runner__") &&
            text_matches_any(path_name(process->executable), "python* uv"))
            break;
    }
    return process;
}

static const struct environment *users_environment(const struct trace *trace)
{
    const struct environment *found = NULL;
    list_each (environment, &trace->environments)
        if (!path_is_of_isolated_build(environment->prefix) && graph_is_whole(environment) &&
            (!found || (environment->activated_by && !found->activated_by && !found->used)))
            found = environment;
    return found;
}

void build_fix_isolation(struct fix *fix, int process)
{
    const struct process *installer = installer_of(fix->trace, process);
    const struct environment *home = users_environment(fix->trace);
    if (!installer || !home || !text_equal(installer->directory, fix->trace->run.directory)) {
        fix->advice =
            "Install again with --no-build-isolation, so that the build uses your environment. "
            "In a uv project, list the package under no-build-isolation-package in [tool.uv].";
        return;
    }
    const struct package *setuptools = graph_package(home, "setuptools");
    if (!setuptools || (!graph_package(home, "wheel") &&
                        version_compare(setuptools->version, SETUPTOOLS_WITH_WHEEL) < 0))
        fix_require(fix, list_first(&home->packages), "setuptools wheel", "setuptools wheel");
    fix_run(fix, "%s --no-build-isolation", escape_words_for_shell(installer->arguments));
}

/* From the folder of its source: pip-install-*, uv's cache of source archives, or a checkout. */
static const char *package_built_in(const char *folder)
{
    const char *name = path_name(folder);
    if (text_matches(path_parent(folder), "*/pip-install-*") && strrchr(name, '_'))
        return text_slice(name, (size_t)(strrchr(name, '_') - name));
    if (text_matches(folder, "*/sdists-v[0-9]*/*/src"))
        return path_name(path_parent(path_parent(path_parent(folder))));
    return name && !text_matches_any(folder, "*/pip-req-build-* */git-v[0-9]*") ? name
                                                                                : "The package";
}

/* A setup.py may also catch the ImportError, and say it in words of its own. */
static const char *module_lacking(const struct trace *trace, const struct run_error *error)
{
    const char *module = text_before(text_after(error->message, "No module named '"), "'");
    if (module)
        return text_or(text_before(module, "."), module);
    bool speaks_of_torch =
        error_holds(error, "torch") && !trace_imported(trace, error->process, "torch") &&
        !text_contains(error->message, "\n") && !source_is_installed(error->file);
    return speaks_of_torch ? "torch" : NULL;
}

RULE(rule_build_isolated, error, ending_of(trace)->errors)
{
    const struct python *python = trace_python_of(trace, error->process);
    if (rule_has_found(finding) || !python ||
        !any_of(entry, python->search_path, path_is_of_isolated_build(entry)))
        return;
    const char *module = module_lacking(trace, error);
    const struct environment *home = users_environment(trace);
    const struct package *installed = graph_module_owner(home, module);
    if (!installed && !text_equal(module, "torch"))
        return;
    build_finding_add(
        finding, FINDING_BUILD_ISOLATED, HARM_FATAL,
        "%s needs %s to build, and the installer built it in an isolated environment without %s.",
        package_built_in(maybe(trace_process(trace, error->process), directory)), module,
        installed ? text_format("your %s %s", installed->name, text_or(installed->version, ""))
                  : "it");
    finding->fault.error = error;
    finding_because(
        finding, "That environment holds only what the package declares that it needs to build.");
    if (installed || !home)
        build_fix_isolation(&finding->fix, error->process);
    else
        finding->fix.advice =
            "Install torch first, by itself. Then install the package with --no-build-isolation.";
}
