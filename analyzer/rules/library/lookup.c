/* A CUDA library loaded, and lacks a function that the program then looked up with ctypes. */
#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "rules/library/failure.h"
#include "rules/library/packages.h"
#include "rules/rule.h"
#include "words/owners.h"

/* Between the library and the symbol, in dlsym's error. */
#define LOOKUP_ERROR ": undefined symbol: "

/* The loader names a library as it was opened. */
static const struct file *file_opened_as(const struct trace *trace, const char *opened)
{
    list_each (load, &trace->loads)
        if (!load->failed && load->opened &&
            text_equal(path_normalize(load->opened), path_normalize(opened)))
            return trace_file(trace, load->path);
    return NULL;
}

void report_failed_lookup(const struct trace *trace, finding_list *findings)
{
    const struct run_error *error = ending_error_with(trace, LOOKUP_ERROR);
    if (!error || !text_equal(error->type, "AttributeError"))
        return;
    const struct file *file = file_opened_as(trace, text_before(error->message, LOOKUP_ERROR));
    if (!file || !file->component)
        return;
    bool is_driver = library_is_of_driver(file->path);
    struct finding *finding =
        finding_add(findings, is_driver ? FINDING_DRIVER_TOO_OLD : FINDING_LIBRARY_TOO_OLD,
                    HARM_FATAL, "%s lacks %s, which the program calls.",
                    words_library(trace, file->path), text_after(error->message, LOOKUP_ERROR));
    finding->fault.error = error;
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_because(finding, "The copy that loaded is %s.", file->path);
    const struct need *need = need_above(trace, trace_package(trace, file->package));
    if (need)
        fix_require_declared(trace, &finding->fix, need);
    finding->fix.otherwise =
        text_format("Use a release of %s that has it, which is most often a newer one.",
                    is_driver ? "the driver" : words_owner(trace, file->path));
}
