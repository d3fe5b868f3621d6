#include "rules/verdict.h"

#include <inttypes.h>
#include <signal.h>

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "graph/needs.h"
#include "rules/build/build.h"
#include "trace/torch.h"
#include "words/owners.h"

enum {
    MOST_SHOWN = 3
};

string_list package_circumstances(const struct trace *trace, const struct package *package,
                                  const char *file)
{
    string_list lines = {0};
    list_push(&lines, text_format("It arose in %s.", words_file(trace, file)));
    need_list unmet = needs_unmet(trace, package);
    list_each (need, &unmet)
        if (need_index < MOST_SHOWN)
            list_push(&lines, text_format("It requires %s, %s.", need->word,
                                          need->installed ? text_format("and you have %s",
                                                                        need->installed->version)
                                                          : "which is not installed"));
    if (!unmet.count && graph_is_whole(package->seen_from))
        list_push(&lines, "All that it requires is installed, in versions that it accepts.");
    return lines;
}

/* The latest are the nearest to the failure. Known probes are left out. */
static string_list failed_loads(const struct trace *trace)
{
    string_list lines = {0};
    struct map seen = {0};
    for (size_t left = trace->loads.count; left > 0 && lines.count < MOST_SHOWN; left--) {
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
    const char *packaged = NULL;
    string_list files = error ? error_files(error) : (string_list){0};
    list_each (file, &files) {
        const struct package *owner = graph_path_owner(trace, file);
        /* An editable install is most often the user's own project. */
        bool is_theirs = !owner || (owner->editable && error->kind == ERROR_OWN);
        if (!source_is_installed(file) || path_is_in_site_packages(file))
            packaged = is_theirs ? NULL : file;
    }
    return packaged;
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

/* Which Python it was is what people do not expect. */
static const char *absent_module(const struct trace *trace, const struct run_error *root)
{
    const struct python *python = root ? trace_python_of(trace, root->process) : NULL;
    const char *module = python ? text_after(root->message, "No module named ") : NULL;
    return module && python->executable && text_equal(root->type, "ModuleNotFoundError")
               ? text_format("The program imports %s, which %s does not find.", module,
                             python->executable)
               : NULL;
}

static struct verdict failure_verdict(const struct trace *trace, bool has_warning)
{
    const struct ending *ending = ending_of(trace);
    const struct run_error *root = ending->root;
    const char *outcome = ending->failed ? "failed" : "met an error";
    const char *file = packaged_file_of(trace, root);
    string_list loads = failed_loads(trace);
    struct verdict verdict = {
        .kind = VERDICT_UNEXPLAINED,
        .sentence = text_format("The program %s, and no known cause matches.", outcome),
        .saw = text_or(ending_symptom(trace),
                       text_format("exit status %" PRId64, trace->run.exit_code.value)),
    };
    /* An all-clear needs evidence too. */
    bool is_clear = !loads.count && !has_warning && !trace->gaps.count && !ending->passed_over;
    const char *build = build_failure_sentence(trace), *absence = absent_module(trace, root);
    if (build) {
        verdict.sentence = build;
    } else if (root && error_is_out_of_memory(root)) {
        verdict.kind = VERDICT_UNRELATED;
        verdict.sentence = "The program ran out of memory.";
    } else if (!root && ending->signal == SIGKILL) {
        verdict.sentence = "The program was killed, as happens past a limit of memory or time.";
    } else if (file) {
        const struct package *package = graph_path_owner(trace, file);
        verdict.sentence = text_format("The program %s inside %s, and no known cause matches.",
                                       outcome, words_package(package));
        verdict.evidence = package_circumstances(trace, package, file);
    } else if (absence) {
        verdict.sentence = absence;
    } else if (root && !path_is_in_site_packages(root->file) &&
               (root->kind == ERROR_OWN || (root->kind == ERROR_PLAIN && is_clear))) {
        verdict.kind = VERDICT_UNRELATED;
        verdict.sentence =
            is_clear ? "The libraries are fine: the program failed for a reason of its own."
                     : "The program seems to have failed for a reason of its own.";
    }
    if (ending->passed_over)
        list_push(&verdict.evidence,
                  text_format("It went on after %s", exception_text(ending->passed_over)));
    list_each (line, &loads)
        list_push(&verdict.evidence, line);
    if (verdict.kind == VERDICT_UNEXPLAINED) {
        if (!loads.count && !trace->gaps.count && trace->run.kind == RUN_COMMAND)
            list_push(&verdict.evidence, "No load failed, apart from the usual optional ones.");
        add_last_events(trace, &verdict.evidence);
    }
    return verdict;
}

struct verdict rules_verdict(const struct trace *trace, const finding_list *findings)
{
    const struct finding *first = list_first(findings);
    enum severity worst = first ? first->severity : SEVERITY_NOTE;
    bool is_troubled = ending_of(trace)->is_troubled;
    if (first && (worst == SEVERITY_ERROR || (worst == SEVERITY_WARNING && !is_troubled)))
        return (struct verdict){.kind = VERDICT_FOUND, .sentence = first->title};
    if (!is_troubled)
        return (struct verdict){.kind = VERDICT_HEALTHY, .sentence = "No problems."};
    return failure_verdict(trace, worst == SEVERITY_WARNING);
}
