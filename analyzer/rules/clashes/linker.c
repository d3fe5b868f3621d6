/* The linker dropped a library whose operators a C++ program needs. */
#include "rules/rule.h"

RULE(rule_library_not_linked, idle, trace->idle_libraries)
{
    const struct process *process = trace_process(trace, idle->process);
    bool is_torchs = library_framework(idle->path) != NULL;
    if (!process || (!idle->is_called_for && (rule_has_found(finding) || !is_torchs)))
        return;
    const char *program = words_file(trace, process->executable);
    /* The program's words are not seen, so only a failure with no other cause points here. */
    finding_add(finding, FINDING_LIBRARY_NOT_LINKED,
                idle->is_called_for ? HARM_DOUBTFUL : HARM_NONE, "%s is not linked to %s, so %s.",
                program, is_torchs ? "torch's CUDA library" : words_user(trace, idle->path),
                is_torchs ? "it cannot use a GPU" : "torch does not know its operators");
    finding_concerns(finding, SUBJECT_FILE, idle->path);
    finding_because(finding,
                    "%s was never loaded. A program calls nothing in it by name, and many linkers "
                    "then drop it.",
                    words_file(trace, idle->path));
    finding_evidence(finding, "The library is %s", idle->path);
    fix_advise(&finding->fix, "Link %s again, with -Wl,--no-as-needed before %s.", program,
               path_name(idle->path));
}
