/* A process crashed with a library bound to another's copy of its own code. */
#include "rules/rule.h"

#define SHARED_CXX_RUNTIME "libstdc++.so"

/* The name by which Python imports the package of a file, or NULL. */
static const char *import_name(const struct trace *trace, const char *path)
{
    const char *folder = text_before(text_after(path, "-packages/"), "/");
    return folder && !text_contains(folder, ".") ? folder
                                                 : maybe(graph_path_owner(trace, path), name);
}

static void advise_order(const struct trace *trace, struct fix *fix, const struct load *opening,
                         const struct capture *capture)
{
    const char *first = import_name(trace, text_or(opening->python_caller, opening->path));
    const char *second = import_name(trace, capture->opened_by);
    if (!capture->opened_by)
        fix_advise(fix,
                   "The program starts with %s: take it out of LD_PRELOAD if it is there, or use "
                   "builds of the two that share one copy of that code.",
                   words_file(trace, capture->captor));
    else if (first && second && !text_equal(first, second))
        fix_advise(fix,
                   "Put `import %s` at the top of the program, before anything imports %s. "
                   "Failing that, keep the two in separate processes.",
                   first, second);
    else
        fix_advise(fix, "Load %s before %s, or open that without RTLD_GLOBAL.",
                   words_file(trace, opening->path), words_file(trace, capture->opened_by));
}

static void report_capture(const struct trace *trace, struct finding *finding,
                           const struct load *opening, const struct load *load)
{
    const struct capture *capture = load->capture;
    /* Past its initializers, nothing says where the crash was. */
    finding_add(finding, FINDING_SYMBOLS_CAPTURED, load->unfinished ? HARM_REAL : HARM_NONE,
                load->unfinished
                    ? "%s crashes when it is loaded after %s."
                    : "%s, the last to load before the crash, runs code of %s in place of its own.",
                words_user(trace, opening->path),
                words_user(trace, text_or(capture->opened_by, capture->captor)));
    finding_because(finding, "Both carry a copy of the same code. The earlier is open to the whole "
                             "process, so the later ran on a mixture of the two.");
    finding->how =
        text_format("%s takes %d of its own symbols from %s.", words_file(trace, load->path),
                    capture->symbol_count, words_file(trace, capture->captor));
    list_each (symbol, &capture->symbols)
        finding_evidence(finding, "Both define %s", symbol);
    if (capture->opened_by)
        finding_evidence(finding, "RTLD_GLOBAL was used for or by %s", capture->opened_by);
    advise_order(trace, &finding->fix, opening, capture);
}

static void report_cxx_runtimes(const struct trace *trace, struct finding *finding,
                                const struct load *load)
{
    bool is_shared = text_starts_with(path_name(load->path), SHARED_CXX_RUNTIME);
    const char *carrier = is_shared ? load->capture->captor : load->path;
    const char *other = is_shared ? load->path : load->capture->captor;
    finding_add(finding, FINDING_SYMBOLS_CAPTURED, load->unfinished ? HARM_REAL : HARM_NONE,
                "%s has a C++ runtime of its own, which %s the one that other libraries use.",
                words_user(trace, carrier), load->unfinished ? "crashes beside" : "can corrupt");
    finding_because(finding,
                    "The two share some of their state, and each takes all of it for its own.");
    finding->how = text_format("%s has libstdc++ linked in, and does not hide it.",
                               words_file(trace, carrier));
    finding_evidence(finding, "The other runtime is %s", other);
    if (text_starts_with(path_name(other), SHARED_CXX_RUNTIME))
        fix_share_by_preload(&finding->fix, other);
    else
        fix_advise(&finding->fix, "Start the program with libstdc++.so.6 in LD_PRELOAD.");
    fix_advise(&finding->fix, "For good, take a build of it without -static-libstdc++.");
}

RULE(rule_symbols_captured, process, trace->processes)
{
    const struct load *opening = NULL, *worst = NULL, *worst_opening = NULL;
    list_each (load, &process->loads) {
        opening = load->kind == LOAD_DLOPEN ? load : opening;
        if (load->capture && opening && !maybe(worst, initializing) &&
            (!worst || load->initializing ||
             load->capture->symbol_count > worst->capture->symbol_count)) {
            worst = load;
            worst_opening = opening;
        }
    }
    /* Libraries that work together do this too, so a run that got by is told nothing. */
    if (!worst || !(worst->unfinished || ending_of(trace)->failed))
        return;
    if (worst->capture->is_cxx_runtime)
        report_cxx_runtimes(trace, finding, worst);
    else
        report_capture(trace, finding, worst_opening, worst);
    finding_concerns(finding, SUBJECT_FILE, worst->path);
}
