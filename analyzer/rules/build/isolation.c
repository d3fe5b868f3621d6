/* pip and uv build a package from source in a throwaway environment, which holds only what the
 * package declares that it needs. Most that compile against torch leave torch out. */
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "graph/graph.h"
#include "knowledge/build_tools.h"
#include "rules/build/build.h"
#include "trace/torch.h"

#define NO_ISOLATION "--no-build-isolation"
/* An older setuptools needs the wheel package to build a wheel. */
#define SETUPTOOLS_WITH_WHEEL "70.1"

bool build_is_isolated(const struct trace *trace, int process)
{
    const struct python *python = trace_python_of(trace, process);
    if (python)
        list_each (entry, &python->search_path)
            if (path_is_of_isolated_build(entry))
                return true;
    return false;
}

/* The nearest `pip install`, `pip wheel` or `uv pip install` above it. */
static const struct process *installer_of(const struct trace *trace, int process_id)
{
    const struct process *process = trace_process(trace, process_id);
    while (process && (process = trace_parent(trace, process))) {
        const char *command = text_join(&process->arguments, " ");
        if (text_matches_any(command, "*pip*?install?* *pip*?wheel?*") &&
            !text_contains(command, "__pip-runner__") &&
            text_matches_any(path_name(process->executable), "python* uv"))
            return process;
    }
    return NULL;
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

void build_fix_isolation(const struct trace *trace, struct fix *fix, int process)
{
    const struct process *installer = installer_of(trace, process);
    const struct environment *environment = users_environment(trace);
    if (!installer || !environment || !text_equal(installer->directory, trace->run.directory)) {
        fix_advise(
            fix,
            "Install again with " NO_ISOLATION ", so that the build uses your environment. "
            "In a uv project, list the package under no-build-isolation-package in [tool.uv].");
        return;
    }
    const struct package *setuptools = graph_package(environment, "setuptools");
    bool builds_wheels =
        setuptools && (graph_package(environment, "wheel") ||
                       version_compare(setuptools->version, SETUPTOOLS_WITH_WHEEL) >= 0);
    if (!builds_wheels)
        fix_require(fix, list_first(&environment->packages),
                    (struct fix_request){.pypi = "setuptools wheel", .conda = "setuptools wheel"});
    string_list words = {0};
    list_each (argument, &installer->arguments)
        list_push(&words, escape_for_shell(argument));
    fix_run(fix, "%s " NO_ISOLATION, text_join(&words, " "));
}

/* From the folder of its source: pip-install-*, uv's cache of source archives, or a checkout. */
static const char *package_being_built(const struct process *process)
{
    const char *folder = process ? process->directory : NULL, *name = path_name(folder);
    if (text_matches(path_parent(folder), "*/pip-install-*") && strrchr(name, '_'))
        return text_slice(name, (size_t)(strrchr(name, '_') - name));
    if (text_matches(folder, "*/sdists-v[0-9]*/*/src"))
        return path_name(path_parent(path_parent(path_parent(folder))));
    return !name || text_matches_any(folder, "*/pip-req-build-* */git-v[0-9]*") ? "The package"
                                                                                : name;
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

void rule_build_isolated(const struct trace *trace, finding_list *findings)
{
    list_each (error, &ending_of(trace)->errors) {
        const char *module =
            build_is_isolated(trace, error->process) ? module_lacking(trace, error) : NULL;
        const struct environment *environment = users_environment(trace);
        const struct package *installed = module ? graph_module_owner(environment, module) : NULL;
        if (!module || (!installed && !text_equal(module, "torch")))
            continue;
        struct finding *finding = finding_add(
            findings, FINDING_BUILD_ISOLATED, HARM_FATAL,
            "%s needs %s to build, and the installer built it in an isolated environment without "
            "%s.",
            package_being_built(trace_process(trace, error->process)), module,
            installed ? text_format("your %s %s", installed->name, text_or(installed->version, ""))
                      : "it");
        finding->fault.error = error;
        finding_because(
            finding,
            "That environment holds only what the package declares that it needs to build.");
        finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
        if (installed || !environment)
            build_fix_isolation(trace, &finding->fix, error->process);
        else
            fix_advise(&finding->fix,
                       "Install torch first, by itself. Then install the package with " NO_ISOLATION
                       ".");
        return;
    }
}
