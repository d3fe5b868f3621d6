/* A compiler, a build tool or Python's headers, which the machine lacks. */
#include "rules/build/build.h"

#define NOT_FOUND "*No?such?file* *not?found* *which* *not?find*"
#define BUILD_SCRIPTS \
    "setup.py */setup.py */_in_process.py *backend.build_wheel* *backend.build_editable*"

/* Line by line, since a build's output also quotes the commands that worked. */
static bool complains(const char *line, const struct build_tool *tool, const char *programs)
{
    return text_matches_any(line, tool->complaints) ||
           (text_matches_any(line, NOT_FOUND) &&
            any_of(word, text_words(line, " '\"`:,[]()"), text_matches_any(word, programs)));
}

static bool is_builder(const struct process *process)
{
    return program_is_builder(process->executable) ||
           any_of(word, process->arguments, text_matches_any(word, BUILD_SCRIPTS));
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

static bool is_compiler_proper(const struct process *process)
{
    const char *name = path_name(process->executable);
    return text_matches_any(name, "cc1plus *clang*") ||
           (text_equal(name, "cc1") && !optional_is(process->exit_code, 0));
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
    if (maybe(trace_python_of(trace, deepest->id), exception))
        return false;
    bool lacked_compiler =
        tool->is_host_compiler && !any_of(process, trace->processes, is_compiler_proper(process));
    return program_is_host_compiler(deepest->executable)
               ? lacked_compiler
               : is_builder(deepest) && (absent->called_for || lacked_compiler);
}

static void add_fix(struct fix *fix, const struct build_tool *tool,
                    const struct absent_tool *absent)
{
    const char *new_gcc =
        !absent->elsewhere && tool->is_host_compiler ? build_fix_new_gcc(fix, SAFEST_GCC) : NULL;
    const char *program = text_or(absent->elsewhere, new_gcc);
    if (absent->elsewhere && absent->wanted)
        fix_set_variable(fix, tool->variable, program);
    else if (program) /* At the end, where it cannot hide the environment's own Python. */
        fix_run(fix, "export PATH=\"$PATH\":%s", escape_for_shell(path_parent(program)));
    else if (tool->package)
        fix_require(fix, NULL, tool->package, tool->package);
    else if (tool->is_host_compiler)
        fix->advice = "Load your cluster's gcc module, or install gcc and g++: build-essential on "
                      "Debian and Ubuntu, gxx from conda-forge without root.";
    else
        fix->advice = "Load your cluster's cuda module, or install a toolkit: cuda-toolkit from "
                      "conda-forge needs no root.";
    if (new_gcc)
        build_fix_compiler_variables(fix, new_gcc);
}

static void check_tool(const struct trace *trace, struct finding *finding,
                       const struct build_tool *tool, const struct absent_tool *absent)
{
    const char *programs = text_or(absent->wanted, tool->programs);
    const struct run_error *error =
        first_of(each, ending_of(trace)->errors,
                 any_of(line, text_lines(each->message), complains(line, tool, programs)));
    /* torch has its own way to find nvcc, and its own rule. */
    if ((!error && !was_needed(trace, tool, absent)) ||
        (text_equal(tool->name, "nvcc") && trace->build_tools))
        return;
    const char *state = absent->wanted      ? text_format("%s names %s, which is not there",
                                                          tool->variable, absent->wanted)
                        : absent->elsewhere ? text_format("PATH leaves out %s", absent->elsewhere)
                                            : "none is installed";
    build_finding_add(finding, FINDING_BUILD_TOOL_MISSING, HARM_GRAVE,
                      "The build needs %s%s, and %s.", tool->is_host_compiler ? "a " : "",
                      tool->name, state);
    finding->fault.error = error;
    if (!absent->wanted)
        finding_because(finding, "No folder on PATH has %s.", text_replace(programs, " ", " or "));
    if (tool->is_host_compiler)
        finding->how = "Wheels of torch, Triton and nvcc bring no host compiler.";
    add_fix(&finding->fix, tool, absent);
}

void rule_build_tool_missing(const struct trace *trace, struct finding *finding)
{
    if (!trace->build)
        return;
    list_each (absent, &trace->build->absent_tools)
        for (const struct build_tool *tool = build_tools; tool->name; tool++)
            if (text_equal(tool->name, absent->name))
                check_tool(trace, finding, tool, absent);
    /* Not every source includes Python.h, so an error that quotes the compiler must name it. */
    const struct run_error *quoted = ending_error_matching(trace, COMPILER_ERRORS);
    list_each (failure, &trace->build->failures) {
        if (!failure->python_headers || !failure->host.path ||
            (quoted && !error_holds(quoted, "Python.h")))
            continue;
        build_finding_add(finding, FINDING_BUILD_TOOL_MISSING, build_harm(trace, failure),
                          "The build needs Python's C headers, and they are not installed.");
        finding_because(finding, "%s looked for Python.h in %s.", path_name(failure->host.path),
                        failure->python_headers);
        fix_advise(&finding->fix,
                   "Install %s-dev (-devel on Red Hat). Without root, make the environment from "
                   "conda's or uv's Python, which come with them.",
                   path_name(failure->python_headers));
    }
}
