#include "blame/fault.h"

static const struct {
    enum severity untied;
    bool counts_on_path;
    enum mystery suspected_from; /* MYSTERY_NONE for never */
} harms[] = {
    [HARM_NONE] = {SEVERITY_NOTE, false, MYSTERY_NONE},
    [HARM_UNTIDY] = {SEVERITY_NOTE, true, MYSTERY_NONE},
    [HARM_DOUBTFUL] = {SEVERITY_NOTE, false, MYSTERY_SILENT},
    [HARM_LATENT] = {SEVERITY_WARNING, false, MYSTERY_NONE},
    [HARM_REAL] = {SEVERITY_WARNING, true, MYSTERY_VAGUE},
    [HARM_GRAVE] = {SEVERITY_WARNING, true, MYSTERY_TELLING},
    [HARM_FATAL] = {SEVERITY_ERROR, true, MYSTERY_NONE},
    [HARM_UNKNOWN] = {SEVERITY_NOTE, false, MYSTERY_NONE},
};

static bool holds_file(const struct trace *trace, const struct subject *subject, const char *path)
{
    if (subject->kind == SUBJECT_PACKAGE)
        return text_equal(maybe(graph_path_owner(trace, path), record), subject->key);
    return subject->kind != SUBJECT_TOPIC && path_is_inside(path, subject->key);
}

/* A mistake in the program's logic also passes through packages, which then only report it. */
static bool is_on_path_of(const struct trace *trace, const struct subject *subject,
                          const struct run_error *error)
{
    const char *family = subject->kind == SUBJECT_FILE ? library_family(subject->key) : NULL;
    bool has_name = subject->kind == SUBJECT_FILE || subject->kind == SUBJECT_FOLDER;
    return (has_name && !error->is_about_data &&
            error_holds(error, text_or(family, path_name(subject->key)))) ||
           (error->kind == ERROR_TELLING &&
            any_of(file, error->files, holds_file(trace, subject, file)));
}

/* The error that passed through it or names it, or the signal that came while it was opened. */
static const char *symptom_on_path(const struct trace *trace, const struct fault *fault)
{
    const struct ending *ending = ending_of(trace);
    list_each (error, &ending->errors)
        if ((error->kind == ERROR_TELLING || fault->harm != HARM_UNTIDY) &&
            any_of(subject, fault->subjects, is_on_path_of(trace, subject, error)))
            return error_text(error);
    bool was_open = ending->signal &&
                    any_of(load, trace->loads,
                           load->unfinished && fault_concerns(fault, SUBJECT_FILE, load->path));
    return was_open ? ending_symptom(trace) : NULL;
}

struct blame blame_for(const struct trace *trace, const struct fault *fault)
{
    const struct ending *ending = ending_of(trace);
    const struct run_error *error = fault->error;
    const char *symptom = NULL;
    load_list fatal =
        those_of(load, fault->loads, load->diagnosis && load_impact(trace, load) == IMPACT_FATAL);
    list_each (load, &fatal) {
        error = error ?: error_of_load(trace, load);
        symptom = text_or(symptom, load_symptom(trace, load));
    }
    error = error ?: ending_error_matching(trace, fault->signs);
    symptom = text_or(symptom, ending_symptom(trace));
    if (error || fault->harm == HARM_FATAL)
        return (struct blame){TIE_PROOF, text_or(error_text(error), symptom)};
    if (fault->denies_gpu && ending->has_gpu)
        return (struct blame){TIE_PROOF, ending->may_be_for_gpu || fatal.count ? symptom : NULL};
    if (fatal.count && !ending->root)
        return (struct blame){TIE_PROOF, symptom};
    const char *on_path = harms[fault->harm].counts_on_path ? symptom_on_path(trace, fault) : NULL;
    if (fatal.count)
        return (struct blame){on_path ? TIE_PATH : TIE_LAST_TRIED, symptom};
    if (on_path)
        return (struct blame){TIE_PATH, on_path};
    enum mystery least = harms[fault->harm].suspected_from;
    if ((least != MYSTERY_NONE && ending->mystery >= least) ||
        (fault->denies_gpu && ending->may_be_for_gpu))
        return (struct blame){fault->harm == HARM_GRAVE ? TIE_LIKELIHOOD : TIE_COINCIDENCE,
                              symptom};
    return (struct blame){fault->harm == HARM_UNKNOWN ? TIE_LAST_RESORT : TIE_NONE, symptom};
}

enum severity blame_severity(const struct fault *fault, enum tie tie, enum tie firmest)
{
    return tie != TIE_NONE && tie >= firmest ? SEVERITY_ERROR : harms[fault->harm].untied;
}

bool fault_concerns(const struct fault *fault, enum subject_kind kind, const char *key)
{
    return any_of(subject, fault->subjects, subject->kind == kind && text_equal(subject->key, key));
}

const char *severity_name(enum severity severity)
{
    return (const char *const[]){"note", "warning", "error"}[severity];
}
