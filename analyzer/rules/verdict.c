#include "rules/verdict.h"

#include <inttypes.h>
#include <signal.h>

#include "rules/build/build.h"

string_list package_circumstances(const struct trace *trace, const struct package *package,
                                  const char *file)
{
    string_list lines = {0};
    list_push(&lines, text_format("It arose in %s.", words_file(trace, file)));
    need_list unmet = needs_unmet(trace, package);
    list_extend(&lines,
                texts_of(need, unmet, need_index < MOST_NAMED ? need_sentence(need) : NULL));
    if (!unmet.count && graph_is_whole(package->seen_from))
        list_push(&lines, "All that it requires is installed, in versions that it accepts.");
    return lines;
}

/* The latest are the nearest to the failure. Known probes are left out. */
static string_list failed_loads(const struct trace *trace)
{
    string_list lines = {0};
    struct map seen = {0};
    for (size_t left = trace->loads.count; left > 0 && lines.count < MOST_NAMED; left--) {
        const struct load *load = trace->loads.items[left - 1];
        if (load->diagnosis && !library_is_of_driver(load->name) &&
            load_impact(trace, load) != IMPACT_NONE && map_add(&seen, path_name(load->name)))
            list_push(&lines, text_format("Did not load, which may be harmless: %s",
                                          text_or(load->error, load->name)));
    }
    return lines;
}

/* The innermost file that is a package's, unless the user's own code ran inside it. */
static const char *packaged_file_of(const struct trace *trace, const struct run_error *error)
{
    const char *file =
        last_of(path, error->files, !source_is_installed(path) || path_is_in_site_packages(path));
    const struct package *owner = graph_path_owner(trace, file);
    /* An editable install is most often the user's own project. */
    return !owner || (owner->editable && error->kind == ERROR_OWN) ? NULL : file;
}

static void add_last_events(const struct trace *trace, string_list *evidence)
{
    const struct build_tools *tools = trace->build_tools;
    if (tools && tools->compiled)
        list_push(evidence,
                  text_format("The build ran %s (CUDA %s) on %s.", tools->nvcc_run,
                              text_or(tools->nvcc_run_version, "unknown"), tools->compiled));
    const struct load *last = NULL;
    list_each (load, &trace->loads) {
        const struct process *process = trace_process(trace, load->process);
        last = process && optional_is(process->exit_code, 0) ? last : load;
    }
    if (last && !last->failed && last->path && !ending_of(trace)->root)
        list_push(evidence, text_format("The last library to load was %s.", last->path));
}

static struct verdict unexplained(const char *sentence)
{
    return (struct verdict){VERDICT_UNEXPLAINED, .sentence = sentence};
}

/* An all-clear needs evidence too, which `is_clear` says that there is. */
static struct verdict failure_verdict(const struct trace *trace, bool is_clear)
{
    const struct ending *ending = ending_of(trace);
    const struct run_error *root = ending->root;
    const char *outcome = ending->failed ? "failed" : "met an error";
    const char *file = root ? packaged_file_of(trace, root) : NULL;
    const struct package *package = graph_path_owner(trace, file);
    const struct failed_compile *compile = first_of(
        each, build_failures(trace), each->host.path && build_harm(trace, each) == HARM_FATAL);
    /* Which Python it was is what people do not expect. */
    const char *python = root ? maybe(trace_python_of(trace, root->process), executable) : NULL;
    const char *module = text_after(maybe(root, message), "No module named ");
    if (compile)
        return unexplained(
            text_format("The build failed: %s stopped at an error in building %s.",
                        compile->nvcc ? build_nvcc_label(compile) : compile->host.family,
                        path_name(compile->source)));
    if (root && root->is_out_of_memory)
        return (struct verdict){VERDICT_UNRELATED, .sentence = "The program ran out of memory."};
    if (!root && ending->signal == SIGKILL)
        return unexplained("The program was killed, as happens past a limit of memory or time.");
    if (package)
        return (struct verdict){VERDICT_UNEXPLAINED,
                                text_format("The program %s inside %s, and no known cause matches.",
                                            outcome, words_package(package)),
                                .evidence = package_circumstances(trace, package, file)};
    if (python && module && text_equal(root->type, "ModuleNotFoundError"))
        return unexplained(
            text_format("The program imports %s, which %s does not find.", module, python));
    if (root && !path_is_in_site_packages(root->file) &&
        (root->kind == ERROR_OWN || (root->kind == ERROR_PLAIN && is_clear)))
        return (struct verdict){
            VERDICT_UNRELATED,
            .sentence = is_clear
                            ? "The libraries are fine: the program failed for a reason of its own."
                            : "The program seems to have failed for a reason of its own."};
    return unexplained(text_format("The program %s, and no known cause matches.", outcome));
}

struct verdict rules_verdict(const struct trace *trace, const finding_list *findings)
{
    const struct ending *ending = ending_of(trace);
    const struct finding *first = list_first(findings);
    if (first && first->severity >= (ending->is_troubled ? SEVERITY_ERROR : SEVERITY_WARNING))
        return (struct verdict){VERDICT_FOUND, .sentence = first->title};
    if (!ending->is_troubled)
        return (struct verdict){VERDICT_HEALTHY, .sentence = "No problems."};
    string_list loads = failed_loads(trace);
    bool all_loaded = !loads.count && !trace->gaps.count;
    struct verdict verdict = failure_verdict(
        trace, all_loaded && maybe(first, severity) == SEVERITY_NOTE && !ending->passed_over);
    verdict.saw =
        ending_symptom(trace) ?: text_format("exit status %" PRId64, trace->run.exit_code.value);
    if (ending->passed_over)
        list_push(&verdict.evidence,
                  text_format("It went on after %s", exception_text(ending->passed_over)));
    list_extend(&verdict.evidence, loads);
    if (verdict.kind == VERDICT_UNEXPLAINED && all_loaded && trace->run.kind == RUN_COMMAND)
        list_push(&verdict.evidence, "No load failed, apart from the usual optional ones.");
    if (verdict.kind == VERDICT_UNEXPLAINED)
        add_last_events(trace, &verdict.evidence);
    return verdict;
}
