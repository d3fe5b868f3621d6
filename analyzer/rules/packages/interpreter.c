/* The shell has one environment active, and the program ran on another's Python. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"
#include "trace/torch.h"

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

static const char *title_for(const struct environment *used, const struct environment *active)
{
    return text_format("The program ran on the Python of %s, not that of the active environment "
                       "\"%s\".",
                       used->prefix, text_or(active->name, path_name(active->prefix)));
}

static void explain(const struct trace *trace, struct finding *finding, const struct python *python,
                    const struct environment *active)
{
    finding_evidence(finding, "%s is %s", active->activated_by, active->prefix);
    finding->fix.advice = text_format("Run it with %s. In a notebook or an IDE, choose that "
                                      "interpreter.",
                                      escape_for_shell(active->python));
    const char *typed = list_first(&trace->run.command);
    bool was_found_on_path = trace->run.kind == RUN_COMMAND && text_matches(typed, "python*") &&
                             !text_contains(typed, "/") &&
                             text_equal(typed, path_name(python->executable));
    if (!was_found_on_path) {
        finding->how = "A full path, a script's #! line, an IDE or a notebook kernel named that "
                       "interpreter, so activating had no effect on it.";
        return;
    }
    finding->how = text_format("%s comes first on PATH.", path_parent(python->executable));
    string_list folders = {0};
    list_push(&folders, path_parent(active->python));
    if (text_matches_any(typed, "python python3"))
        fix_path_prepend(&finding->fix, "PATH", &folders);
}

static void check_framework(const struct trace *trace, finding_list *findings,
                            const struct python *python, const struct environment *active,
                            const struct framework *wanted)
{
    const struct environment *used = trace_environment(trace, python->environment);
    const struct framework *got = trace_imported(trace, python->process, wanted->name);
    const struct run_error *error =
        ending_error_with(trace, text_format("No module named '%s'", wanted->name));
    struct finding *finding;
    if (error && error->process == python->process) {
        finding = finding_add(findings, FINDING_WRONG_INTERPRETER, HARM_FATAL, "%s",
                              title_for(used, active));
        finding->fault.error = error;
    } else if (got && got->cpu_only && wanted->built_for_cuda) {
        finding = finding_add_cause(findings, FINDING_WRONG_INTERPRETER, title_for(used, active));
        finding->fault.harm = trace->run.kind == RUN_SNAPSHOT ? HARM_LATENT : HARM_UNTIDY;
        finding_concerns(finding, SUBJECT_FOLDER, got->directory);
    } else {
        return;
    }
    finding_because(finding, "%s has %s.", text_or(python->executable, used->prefix),
                    got ? text_format("%s, %s", framework_label(got), framework_flavor(got))
                        : text_format("no %s", wanted->name));
    finding_because(finding, "%s has %s, %s.", active->python, framework_label(wanted),
                    framework_flavor(wanted));
    explain(trace, finding, python, active);
}

void rule_wrong_interpreter(const struct trace *trace, finding_list *findings)
{
    const struct environment *active = active_environment(trace);
    /* A program in the right environment may well run a tool that has its own. */
    if (!active || (active->used && !ending_of(trace)->failed && trace->run.kind != RUN_SNAPSHOT))
        return;
    list_each (python, &trace->pythons) {
        const struct environment *used = trace_environment(trace, python->environment);
        if (!used || used == active)
            continue;
        list_each (framework, &trace->frameworks)
            if (framework == framework_in(trace, active, framework->name))
                check_framework(trace, findings, python, active, framework);
        /* Whoever looks into a running process has not just typed its command line. */
        if (trace->run.kind == RUN_SNAPSHOT)
            explain(trace,
                    finding_add(findings, FINDING_WRONG_INTERPRETER, HARM_NONE, "%s",
                                title_for(used, active)),
                    python, active);
    }
}
