/* A failed load that mattered, and that no other rule about libraries explains. */
#include "rules/library/failure.h"

static const char *advice_for(const struct trace *trace, const struct failure *failure)
{
    const char *error = text_or(failure->load->error, failure->diagnosis->message);
    const struct missing_symbol *symbol = failure->symbol;
    const char *needer = words_file(trace, failure->needer);
    if (text_contains(error, "executable stack"))
        return "From 2.41, glibc refuses a library that asks for an executable stack. "
               "Upgrade its package, or run patchelf --clear-execstack on a copy.";
    if (text_contains(error, "failed to map segment"))
        return "The file system is mounted noexec, or the limit on memory (ulimit -v) was reached.";
    if (!symbol)
        return NULL;
    if (symbol->out_of_scope)
        return text_format("Link %s with %s, or open that with RTLD_GLOBAL first.", needer,
                           symbol->provider);
    if (symbol->other_string_abi)
        return text_format("Build %s with the other value of _GLIBCXX_USE_CXX11_ABI.", needer);
    if (symbol->provider || text_matches_any(symbol->name, "Py* _Py*"))
        return text_format("Use a build of %s for %s.", needer,
                           symbol->provider ? words_owner(trace, symbol->provider)
                                            : "this version of Python");
    return text_format("Build %s again, with the library or source file that defines it.", needer);
}

RULE(rule_load_failed, failure, failures_with(trace, FAULT_OTHER, IMPACT_DEGRADED))
{
    const struct load *load = failure->load;
    const char *path = failure->needer ?: load->path ?: load->name;
    finding_add(finding, FINDING_LOAD_FAILED, HARM_REAL, "%s %s.", words_file(trace, path),
                failure->symbol ? "needs a symbol that is not there" : "did not load");
    if (failure->symbol)
        failure_show_need(finding, failure);
    else if (load->error)
        finding_because(finding, "The loader said: %s", load->error);
    if (load->requested_by && load->kind == LOAD_DLOPEN)
        finding_because(finding, "%s asked for %s.", words_file(trace, load_asker(load)),
                        load->name);
    if (trace_owner(trace, path))
        finding->how = text_format("It belongs to %s.", words_owner(trace, path));
    /* Intel took its profiler's interface out of MKL, and older builds of torch count on it. */
    const struct file *file = trace_file(trace, path);
    if (text_starts_with(maybe(failure->symbol, name), "iJIT_") && file &&
        any_of(name, file->needed, text_contains(name, "libmkl_"))) {
        finding->how = "It was built with an MKL that had this symbol, which MKL 2024.1 dropped.";
        fix_require(&finding->fix, trace_owner(trace, path), "mkl<2024.1", "mkl<2024.1");
    } else {
        finding->fix.advice = advice_for(trace, failure);
    }
    failure_attach(finding, failure);
}
