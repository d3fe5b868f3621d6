/* The shell has one environment active, and the program ran on another's Python. */
#include "knowledge/build_tools.h"
#include "rules/packages/trouble.h"

static void add_wrong(struct finding *finding, const struct python *python,
                      const struct environment *active, enum harm harm)
{
    const struct run *run = &finding->trace->run;
    finding_add(finding, FINDING_WRONG_INTERPRETER, harm,
                "The program ran on the Python of %s, not that of the active environment \"%s\".",
                python->environment, text_or(active->name, path_name(active->prefix)));
    finding_evidence(finding, "%s is %s", active->activated_by, active->prefix);
    fix_advise(&finding->fix, "Run it with %s. In a notebook or an IDE, choose that interpreter.",
               escape_for_shell(active->python));
    const char *typed = list_first(&run->command);
    bool was_on_path = run->kind == RUN_COMMAND && text_matches(typed, "python*") &&
                       text_equal(typed, path_name(python->executable));
    finding->how = was_on_path
                       ? text_format("%s comes first on PATH.", path_parent(python->executable))
                       : "A full path, a script's #! line, an IDE or a notebook kernel named that "
                         "interpreter, so activating had no effect on it.";
    if (was_on_path && text_matches_any(typed, "python python3"))
        fix_path_prepend(&finding->fix, "PATH", path_parent(active->python));
}

/* It lacks a framework that the program uses, or is the base that conda activates in any shell. */
static bool is_no_better(const struct trace *trace, const struct python *python,
                         const struct environment *active)
{
    const struct environment *own = trace_environment(trace, python->environment);
    return (text_equal(active->base, active->prefix) && own && own->kind != ENVIRONMENT_SYSTEM) ||
           any_of(used, trace->frameworks,
                  used->imported && text_equal(used->environment, python->environment) &&
                      !trace_framework_in(trace, active->prefix, used->name));
}

static void check_python(const struct trace *trace, struct finding *finding,
                         const struct python *python, const struct environment *active)
{
    const char *ran = text_or(python->executable, python->environment);
    list_each (error, &ending_of(trace)->program_errors) {
        const char *module = error->miss.module;
        if (error->process != python->process || error->miss.name || text_contains(module, ".") ||
            (!trace_framework_in(trace, active->prefix, module) &&
             (!graph_module_owner(active, module) || is_no_better(trace, python, active))))
            continue;
        add_wrong(finding, python, active, HARM_FATAL);
        finding_explains(finding, error);
        finding_because(finding, "%s has no %s, and %s has.", ran, module, active->python);
    }
    list_each (wanted, &trace->frameworks) {
        const struct framework *got = trace_imported(trace, python->process, wanted->name);
        if (wanted != trace_framework_in(trace, active->prefix, wanted->name) || !got ||
            !got->cpu_only || !wanted->built_for_cuda)
            continue;
        add_wrong(finding, python, active,
                  trace->run.kind == RUN_SNAPSHOT ? HARM_LATENT : HARM_UNTIDY);
        finding->is_cause = true;
        finding_concerns(finding, SUBJECT_FOLDER, got->directory);
        finding_because(finding, "%s has %s, %s.", ran, framework_label(got),
                        framework_flavor(got));
        finding_because(finding, "%s has %s, %s.", active->python, framework_label(wanted),
                        framework_flavor(wanted));
    }
    /* Whoever looks into a running process has not just typed its command line. */
    if (trace->run.kind == RUN_SNAPSHOT)
        add_wrong(finding, python, active, HARM_NONE);
}

RULE(rule_wrong_interpreter, python, trace->pythons)
{
    /* A venv is activated on top of a conda environment, and so counts first. */
    const struct environment *active = best_of(
        each, trace->environments,
        each->activated_by && each->python ? 1 + text_equal(each->activated_by, "VIRTUAL_ENV") : 0);
    /* A program in the right environment may well run a tool that has its own. */
    if (active && (!active->used || ending_of(trace)->failed || trace->run.kind == RUN_SNAPSHOT) &&
        python->environment && !text_equal(python->environment, active->prefix) &&
        !path_is_of_isolated_build(python->environment))
        check_python(trace, finding, python, active);
}
