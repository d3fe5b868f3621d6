/* The shell has one environment active, and the program ran on another's Python. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/build_tools.h"
#include "rules/packages/trouble.h"
#include "trace/torch.h"
#include "words/packages.h"

/* A venv is activated on top of a conda environment, and so counts first. */
static const struct environment *active_environment(const struct trace *trace)
{
    const struct environment *active = NULL;
    list_each (environment, &trace->environments)
        if (environment->activated_by && environment->python &&
            (!active || text_equal(environment->activated_by, "VIRTUAL_ENV")))
            active = environment;
    return active;
}

static const struct framework *framework_in(const struct trace *trace,
                                            const struct environment *environment, const char *name)
{
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->environment, environment->prefix) &&
            text_equal(framework->name, name))
            return framework;
    return NULL;
}

static struct finding *add_wrong(const struct trace *trace, finding_list *findings,
                                 const struct python *python, const struct environment *active,
                                 enum harm harm)
{
    struct finding *finding = finding_add(
        findings, FINDING_WRONG_INTERPRETER, harm,
        "The program ran on the Python of %s, not that of the active environment \"%s\".",
        python->environment, text_or(active->name, path_name(active->prefix)));
    finding_evidence(finding, "%s is %s", active->activated_by, active->prefix);
    fix_advise(&finding->fix, "Run it with %s. In a notebook or an IDE, choose that interpreter.",
               escape_for_shell(active->python));
    const char *typed = list_first(&trace->run.command);
    bool was_found_on_path = trace->run.kind == RUN_COMMAND && text_matches(typed, "python*") &&
                             text_equal(typed, path_name(python->executable));
    finding->how = was_found_on_path
                       ? text_format("%s comes first on PATH.", path_parent(python->executable))
                       : "A full path, a script's #! line, an IDE or a notebook kernel named that "
                         "interpreter, so activating had no effect on it.";
    string_list folders = {0};
    list_push(&folders, path_parent(active->python));
    if (was_found_on_path && text_matches_any(typed, "python python3"))
        fix_path_prepend(&finding->fix, "PATH", &folders);
    return finding;
}

/* It lacks a framework that the program uses, or is the base that conda activates in any shell. */
static bool is_no_better(const struct trace *trace, const struct python *python,
                         const struct environment *active)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && text_equal(framework->environment, python->environment) &&
            !framework_in(trace, active, framework->name))
            return true;
    const struct environment *own = trace_environment(trace, python->environment);
    return text_equal(active->base, active->prefix) && own && own->kind != ENVIRONMENT_SYSTEM;
}

static void check_python(const struct trace *trace, finding_list *findings,
                         const struct python *python, const struct environment *active)
{
    run_error_list errors = errors_of_program(trace);
    list_each (error, &errors) {
        struct miss miss = miss_parse(error->message);
        if (error->process != python->process || miss.name || text_contains(miss.module, ".") ||
            (!framework_in(trace, active, miss.module) &&
             (!graph_module_owner(active, miss.module) || is_no_better(trace, python, active))))
            continue;
        struct finding *finding = add_wrong(trace, findings, python, active, HARM_FATAL);
        finding_explains(finding, error);
        finding_because(finding, "%s has no %s, and %s has.",
                        text_or(python->executable, python->environment), miss.module,
                        active->python);
    }
    list_each (wanted, &trace->frameworks) {
        const struct framework *got = trace_imported(trace, python->process, wanted->name);
        if (wanted != framework_in(trace, active, wanted->name) || !got || !got->cpu_only ||
            !wanted->built_for_cuda)
            continue;
        struct finding *finding =
            add_wrong(trace, findings, python, active,
                      trace->run.kind == RUN_SNAPSHOT ? HARM_LATENT : HARM_UNTIDY);
        finding->is_cause = true;
        finding_concerns(finding, SUBJECT_FOLDER, got->directory);
        finding_because(finding, "%s has %s, %s.", text_or(python->executable, python->environment),
                        framework_label(got), framework_flavor(got));
        finding_because(finding, "%s has %s, %s.", active->python, framework_label(wanted),
                        framework_flavor(wanted));
    }
    /* Whoever looks into a running process has not just typed its command line. */
    if (trace->run.kind == RUN_SNAPSHOT)
        add_wrong(trace, findings, python, active, HARM_NONE);
}

void rule_wrong_interpreter(const struct trace *trace, finding_list *findings)
{
    const struct environment *active = active_environment(trace);
    /* A program in the right environment may well run a tool that has its own. */
    if (!active || (active->used && !ending_of(trace)->failed && trace->run.kind != RUN_SNAPSHOT))
        return;
    list_each (python, &trace->pythons)
        if (python->environment && !text_equal(python->environment, active->prefix) &&
            !path_is_of_isolated_build(python->environment))
            check_python(trace, findings, python, active);
}
