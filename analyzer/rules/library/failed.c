/* A failed load that mattered, and that no other rule about libraries explains. */
#include "base/path.h"
#include "base/text.h"
#include "rules/library/failure.h"
#include "rules/rule.h"
#include "words/owners.h"

/* By a part of the loader's message. */
static const struct variable known_errors[] = {
    {"executable stack", "From 2.41, glibc refuses a library that asks for an executable stack. "
                         "Upgrade its package, or run patchelf --clear-execstack on a copy."},

    {"failed to map segment", "The file system is mounted noexec, or the limit on memory "
                              "(ulimit -v) was reached."},
};

static const char *advice_for(const struct trace *trace, const struct failure *failure)
{
    const char *error = text_or(failure->load->error, failure->diagnosis->message);
    const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
    const char *needer = words_file(trace, failure_needer(failure));
    array_each (known, known_errors)
        if (text_contains(error, known->name))
            return known->value;
    if (!symbol)
        return NULL;
    if (symbol->out_of_scope)
        return text_format("Link %s with %s, or open that with RTLD_GLOBAL first.", needer,
                           symbol->provider);
    if (symbol->other_string_abi)
        return text_format("Build %s with the other value of _GLIBCXX_USE_CXX11_ABI.", needer);
    if (symbol->provider)
        return text_format("Use a build of %s for %s.", needer,
                           words_owner(trace, symbol->provider));
    if (text_matches_any(symbol->name, "Py* _Py*"))
        return text_format("Use a build of %s for this version of Python.", needer);
    return text_format("Build %s again, with the library or source file that defines it.", needer);
}

/* Intel took its profiler's interface out of MKL 2024.1, and older builds of torch count on it. */
static bool fix_new_mkl(const struct trace *trace, struct finding *finding,
                        const struct missing_symbol *symbol)
{
    const struct file *needer = symbol ? trace_file(trace, symbol->needed_by) : NULL;
    if (!needer || !text_starts_with(symbol->name, "iJIT_") ||
        !text_contains(text_join(&needer->needed, " "), "libmkl_"))
        return false;
    finding->how = "It was built with an MKL that had this symbol, which MKL 2024.1 dropped.";
    fix_require(&finding->fix, trace_owner(trace, needer->path),
                (struct fix_request){.pypi = "mkl<2024.1", .conda = "mkl<2024.1"});
    return true;
}

void rule_load_failed(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_OTHER, IMPACT_DEGRADED);
    list_each (failure, &failures) {
        const struct load *load = failure->load;
        const struct missing_symbol *symbol = list_first(&failure->diagnosis->missing_symbols);
        const char *path = text_or(failure_needer(failure), text_or(load->path, load->name));
        struct finding *finding =
            finding_add(findings, FINDING_LOAD_FAILED, HARM_REAL, "%s %s.", words_file(trace, path),
                        symbol ? "needs a symbol that is not there" : "did not load");
        if (symbol)
            failure_show_need(trace, finding, failure);
        else if (load->error)
            finding_because(finding, "The loader said: %s", load->error);
        if (load->requested_by && load->kind == LOAD_DLOPEN)
            finding_because(finding, "%s asked for %s.",
                            words_file(trace, text_or(load->python_caller, load->requested_by)),
                            load->name);
        if (trace_owner(trace, path))
            finding->how = text_format("It belongs to %s.", words_owner(trace, path));
        if (!fix_new_mkl(trace, finding, symbol))
            finding->fix.advice = advice_for(trace, failure);
        failure_attach(trace, finding, failure);
    }
}
