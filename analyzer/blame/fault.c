#include "blame/fault.h"

#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "blame/quotes.h"
#include "graph/graph.h"
#include "knowledge/components.h"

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

/* As an error would name it. */
static const char *name_of(const struct subject *subject)
{
    if (subject->kind == SUBJECT_FILE)
        return text_or(component_family(library_component(subject->key)), path_name(subject->key));
    return subject->kind == SUBJECT_FOLDER ? path_name(subject->key) : NULL;
}

static bool holds_file(const struct trace *trace, const struct subject *subject, const char *path)
{
    if (subject->kind != SUBJECT_PACKAGE)
        return subject->kind != SUBJECT_TOPIC && path_is_inside(path, subject->key);
    const struct package *owner = graph_path_owner(trace, path);
    return owner && text_equal(owner->record, subject->key);
}

/* A mistake in the program's logic also passes through packages, which then only report it. */
static bool is_on_path_of(const struct trace *trace, const struct subject *subject,
                          const struct run_error *error)
{
    if (!error_is_about_data(error) && error_holds(error, name_of(subject)))
        return true;
    string_list files = error->kind == ERROR_TELLING ? error_files(error) : (string_list){0};
    list_each (file, &files)
        if (holds_file(trace, subject, file))
            return true;
    return false;
}

static const struct run_error *error_through(const struct trace *trace, const struct fault *fault)
{
    list_each (error, &ending_of(trace)->errors)
        list_each (subject, &fault->subjects)
            if ((error->kind == ERROR_TELLING || fault->harm != HARM_UNTIDY) &&
                is_on_path_of(trace, subject, error))
                return error;
    return NULL;
}

static bool was_open_at_death(const struct trace *trace, const struct fault *fault)
{
    if (!ending_of(trace)->signal)
        return false;
    list_each (load, &trace->loads)
        if (load->unfinished && fault_concerns(fault, SUBJECT_FILE, load->path))
            return true;
    return false;
}

static struct blame tied(enum tie tie, const char *saw)
{
    return (struct blame){SEVERITY_ERROR, tie, saw};
}

static struct blame firmest_tie(const struct trace *trace, const struct fault *fault)
{
    const struct ending *ending = ending_of(trace);
    const struct run_error *error = fault->error;
    const char *last_words = NULL;
    bool was_last = false;
    list_each (load, &fault->loads) {
        if (!load->diagnosis || load_impact(trace, load) != IMPACT_FATAL)
            continue;
        error = error ? error : error_of_load(trace, load);
        last_words = text_or(last_words, load_symptom(trace, load));
        was_last = true;
    }
    error = error ? error : ending_error_matching(trace, fault->signs);
    const char *symptom = text_or(last_words, ending_symptom(trace));
    if (error || fault->harm == HARM_FATAL)
        return tied(TIE_PROOF, text_or(error_text(error), symptom));
    if (fault->denies_gpu && ending->has_gpu)
        return tied(TIE_PROOF, ending->may_be_for_gpu || was_last ? symptom : NULL);
    if (was_last)
        return tied(ending->root ? TIE_PATH : TIE_PROOF, symptom);
    error = harms[fault->harm].counts_on_path ? error_through(trace, fault) : NULL;
    if (error || (harms[fault->harm].counts_on_path && was_open_at_death(trace, fault)))
        return tied(TIE_PATH, text_or(error_text(error), symptom));
    enum mystery least = harms[fault->harm].suspected_from;
    if ((least != MYSTERY_NONE && ending->mystery >= least) ||
        (fault->denies_gpu && ending->may_be_for_gpu))
        return tied(fault->harm == HARM_GRAVE ? TIE_LIKELIHOOD : TIE_COINCIDENCE, symptom);
    return fault->harm == HARM_UNKNOWN ? tied(TIE_LAST_RESORT, symptom) : (struct blame){0};
}

struct blame blame_for(const struct trace *trace, const struct fault *fault, enum tie firmest)
{
    struct blame blame = firmest_tie(trace, fault);
    if (blame.tie != TIE_NONE && blame.tie >= firmest)
        return blame;
    return (struct blame){.severity = harms[fault->harm].untied};
}

bool fault_concerns(const struct fault *fault, enum subject_kind kind, const char *key)
{
    list_each (subject, &fault->subjects)
        if (subject->kind == kind && text_equal(subject->key, key))
            return true;
    return false;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_NOTE] = "note",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ERROR] = "error",
    };
    return names[severity];
}
