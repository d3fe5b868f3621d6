/* A compiler, a build tool or Python's headers, which the machine lacks. */
#include "base/error.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/build_tools.h"
#include "rules/build/build.h"
#include "trace/torch.h"

#define NOT_FOUND "*No?such?file* *not?found* *which* *not?find*"

static bool names_one_of(const char *message, const char *programs)
{
    string_list words = text_words(message, " '\"`:,[]()\n");
    list_each (word, &words)
        if (text_matches_any(word, programs))
            return true;
    return false;
}

/* Line by line, since a build's output also quotes the commands that worked. */
static const struct run_error *complaint_about(const struct trace *trace,
                                               const struct build_tool *tool, const char *programs)
{
    list_each (error, &ending_of(trace)->errors) {
        string_list lines = text_lines(error->message);
        list_each (line, &lines)
            if (text_matches_any(line, tool->complaints) ||
                (text_matches_any(line, NOT_FOUND) && names_one_of(line, programs)))
                return error;
    }
    return NULL;
}

static bool is_builder(const struct process *process)
{
    list_each (argument, &process->arguments)
        if (text_matches_any(argument, "setup.py */setup.py */_in_process.py *backend.build_wheel* "
                                       "*backend.build_editable*"))
            return true;
    return program_is_builder(process->executable);
}

/* Where the run's failure began: the last child that failed, and so on down. */
static const struct process *deepest_failure(const struct trace *trace)
{
    const struct process *deepest = NULL;
    list_each (process, &trace->processes)
        if (process->exit_code.known && process->exit_code.value &&
            ((deepest && process->parent == deepest->id) || process->pid == trace->run.pid ||
             is_builder(process)))
            deepest = process;
    return deepest;
}

static bool compiler_proper_ran(const struct trace *trace)
{
    list_each (process, &trace->processes)
        if (text_matches_any(path_name(process->executable), "cc1plus *clang*") ||
            (text_equal(path_name(process->executable), "cc1") &&
             !optional_is(process->exit_code, 0)))
            return true;
    return false;
}

/* No error names the tool. Then the failure must begin in a program that starts it, and not in one
 * that this started. nvcc and setuptools always want a host compiler. */
static bool was_needed(const struct trace *trace, const struct build_tool *tool,
                       const struct absent_tool *absent)
{
    const struct process *deepest = deepest_failure(trace);
    if (!deepest || !ending_of(trace)->failed)
        return false;
    if (optional_is(deepest->exit_code, EXIT_NOT_FOUND) ||
        text_matches_any(path_name(deepest->executable), "make gmake"))
        return absent->called_for;
    const struct python *python = trace_python_of(trace, deepest->id);
    if (python && python->exception)
        return false;
    if (program_is_host_compiler(deepest->executable))
        return tool->is_host_compiler && !compiler_proper_ran(trace);
    return is_builder(deepest) &&
           (absent->called_for || (tool->is_host_compiler && !compiler_proper_ran(trace)));
}

static void add_to_path(struct fix *fix, const char *folder)
{
    /* At the end, where it cannot hide the environment's own Python. */
    fix_run(fix, "export PATH=\"$PATH\":%s", escape_for_shell(folder));
}

static void add_fix(const struct trace *trace, struct fix *fix, const struct build_tool *tool,
                    const struct absent_tool *absent)
{
    if (absent->elsewhere && absent->wanted) {
        fix_set_variable(fix, tool->variable, absent->elsewhere);
    } else if (absent->elsewhere) {
        add_to_path(fix, path_parent(absent->elsewhere));
    } else if (tool->package) {
        fix_require(fix, NULL, (struct fix_request){.pypi = tool->package, .conda = tool->package});
    } else if (!tool->is_host_compiler) {
        fix_advise(fix, "Load your cluster's cuda module, or install a toolkit: cuda-toolkit from "
                        "conda-forge needs no root.");
    } else {
        const char *prefix = build_fix_conda_folder(trace, fix, text_format("gcc-%d", SAFEST_GCC),
                                                    text_format("gxx=%d", SAFEST_GCC));
        if (prefix) {
            add_to_path(fix, path_join(prefix, "bin"));
            build_fix_compiler_variables(fix, path_join(prefix, "bin/g++"));
        } else {
            fix_advise(fix,
                       "Load your cluster's gcc module, or install gcc and g++: build-essential on "
                       "Debian and Ubuntu, gxx from conda-forge without root.");
        }
    }
}

static void check_tool(const struct trace *trace, finding_list *findings,
                       const struct build_tool *tool, const struct absent_tool *absent)
{
    const char *programs = text_or(absent->wanted, tool->programs);
    const struct run_error *error = complaint_about(trace, tool, programs);
    /* torch has its own way to find nvcc, and its own rule. */
    if ((!error && !was_needed(trace, tool, absent)) ||
        (text_equal(tool->name, "nvcc") && trace->build_tools))
        return;
    const char *title =
        text_format("The build needs %s%s, and %s.", tool->is_host_compiler ? "a " : "", tool->name,
                    absent->wanted ? text_format("%s names %s, which is not there", tool->variable,
                                                 absent->wanted)
                    : absent->elsewhere ? text_format("PATH leaves out %s", absent->elsewhere)
                                        : "none is installed");
    struct finding *finding =
        finding_add(findings, FINDING_BUILD_TOOL_MISSING, HARM_GRAVE, "%s", title);
    finding->fault.error = error;
    if (!absent->wanted)
        finding_because(finding, "No folder on PATH has %s.", text_replace(programs, " ", " or "));
    if (tool->is_host_compiler)
        finding->how = "Wheels of torch, Triton and nvcc bring no host compiler.";
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
    add_fix(trace, &finding->fix, tool, absent);
}

/* Not every source includes Python.h, so an error that quotes the compiler must name it. */
static void check_python_headers(const struct trace *trace, finding_list *findings,
                                 const struct failed_compile *failure)
{
    const struct run_error *quoted = ending_error_matching(trace, COMPILER_ERRORS);
    if (!failure->python_headers || !failure->host.path ||
        (quoted && !error_holds(quoted, "Python.h")))
        return;
    struct finding *finding =
        finding_add(findings, FINDING_BUILD_TOOL_MISSING, build_harm(trace, failure),
                    "The build needs Python's C headers, and they are not installed.");
    finding_because(finding, "%s looked for Python.h in %s.", path_name(failure->host.path),
                    failure->python_headers);
    fix_advise(
        &finding->fix,
        "Install %s-dev (-devel on Red Hat). Without root, make the environment from conda's "
        "or uv's Python, which come with them.",
        path_name(failure->python_headers));
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
}

void rule_build_tool_missing(const struct trace *trace, finding_list *findings)
{
    if (!trace->build)
        return;
    list_each (absent, &trace->build->absent_tools)
        for (const struct build_tool *tool = build_tools; tool->name; tool++)
            if (text_equal(tool->name, absent->name))
                check_tool(trace, findings, tool, absent);
    list_each (failure, &trace->build->failures)
        check_python_headers(trace, findings, failure);
}
