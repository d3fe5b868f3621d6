#include "views/explain.h"

#include "base/path.h"
#include "base/text.h"
#include "views/wording.h"
#include "words/owners.h"
#include "words/phrases.h"
#include "words/reasons.h"

enum {
    LONGEST_CHAIN = 8,
    MOST_BRIEF_STEPS = 30,
    MOST_BRIEF_SYMBOLS = 3,
};

static const char *const damage_words[] = {
    [DAMAGE_OTHER] = "is damaged",
    [DAMAGE_EMPTY] = "is empty",
    [DAMAGE_TRUNCATED] = "is cut short",
    [DAMAGE_NOT_ELF] = "is not an ELF file",
    [DAMAGE_OTHER_MACHINE] = "is built for another architecture",
    [DAMAGE_NOT_A_LIBRARY] = "is not a shared library",
};

static const struct load *load_of_requester(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    if (!process)
        return NULL;
    list_each (earlier, &process->loads) {
        if (earlier == load)
            break;
        if (earlier->path && text_equal(earlier->path, load->requested_by))
            return earlier;
    }
    return NULL;
}

static void add_chain(struct section *section, const struct trace *trace, const struct load *load)
{
    string_list chain = {0};
    for (; load && load->requested_by && chain.count < LONGEST_CHAIN;
         load = load_of_requester(trace, load))
        list_push(&chain, path_name(load->requested_by));
    if (chain.count > 1)
        section_add_row(section, "Chain", "%s", text_join(&chain, " <- "));
}

static void add_request(struct section *section, const struct trace *trace, const struct load *load)
{
    if (load->kind == LOAD_PRELOADED || load->kind == LOAD_INTERPRETER) {
        section_add_row(section, "Asked by", "%s",
                        load->kind == LOAD_PRELOADED ? "LD_PRELOAD, before the program started"
                                                     : "the program's header: it is the loader");
        return;
    }
    section_add_row(section, "Asked by", "%s%s", text_or(load->requested_by, "unknown"),
                    load->requester_inferred ? " (inferred)" : "");
    if (load->name)
        section_add_row(section, "As", "%s, %s", load->name,
                        load->kind == LOAD_DLOPEN ? "with dlopen" : "a dependency (DT_NEEDED)");
    if (load->python_caller)
        section_add_row(section, "From", "%s", load->python_caller);
    add_chain(section, trace, load);
}

static void add_trail(struct section *section, const struct load *load, bool verbose)
{
    const search_step_list *trail = &load->trail;
    if (!trail->count || trail->items[0]->rule == FOUND_BY_PATH)
        return;
    const char *label = "Searched", *last_rule = NULL;
    list_each (step, trail) {
        bool is_last = step_index + 1 == trail->count;
        if (!verbose && step_index >= MOST_BRIEF_STEPS && !is_last) {
            if (step_index == MOST_BRIEF_STEPS)
                section_add_preformatted(section, label,
                                         text_format("  no     %zu more places, which -v lists",
                                                     trail->count - 1 - step_index));
            continue;
        }
        const char *rule = words_rule(step->rule, step->tag_owner);
        if (!text_equal(rule, last_rule))
            section_add_preformatted(
                section, label,
                text_format("%s%s", rule, load->trail_observed ? "" : " (inferred)"));
        label = "";
        last_rule = rule;
        const char *result = is_last && load->path ? "found" : "no";
        section_add_preformatted(section, label,
                                 text_format("  %-5s  %s", result, text_or(step->path, "")));
    }
}

static void add_rivals(struct section *section, const struct trace *trace,
                       const struct library *library)
{
    list_each (rival, &library->file->rivals) {
        const struct file *file = trace_file(trace, rival->path);
        const char *owner = file && file->package ? words_origin(trace, file) : NULL;
        section_add_row(section, rival->loss == LOST_ALSO_LOADED ? "Also" : "Lost", "%s",
                        rival->path);
        section_add_row(section, "", "version %s%s%s: %s",
                        text_or(file ? file->version : NULL, "unknown"), owner ? ", from " : "",
                        text_or(owner, ""), words_loss(trace, library->load, rival))
            ->tone = TONE_QUIET;
    }
    const struct replay *replay = library->load->own_copy;
    if (!replay || !replay->path || !replay->entries.count || replay->change == CHANGE_ADD_PRELOAD)
        return;
    section_add_row(section, "What if", "%s %s in %s, %s would load (inferred).",
                    replay_drops(replay) ? "Without" : "With",
                    phrase_list(&replay->entries, SIZE_MAX), replay_variable(replay), replay->path);
}

void explain_library(struct section *section, const struct trace *trace,
                     const struct library *library, bool verbose)
{
    const struct file *file = library->file;
    bool undone = library->load->failed;
    section_add_row(section, undone ? "Found" : "Loaded", "%s", file->path)->tone =
        undone ? TONE_WARNING : TONE_GOOD;
    if (undone)
        section_add_row(section, "",
                        "It was let go again, when the request that needed it failed.");
    if (wording_state(file))
        section_add_row(section, "", "%s", wording_state(file))->tone = TONE_WARNING;
    if (file->version)
        section_add_row(section, "Version", "%s (source: %s)", file->version,
                        text_or(file->version_source, "unknown"));
    if (file->package || file->toolkit)
        section_add_row(section, "Owner", "%s", words_origin(trace, file));
    else
        section_add_row(section, "Owner", "%s",
                        text_or(file->owner_problem, "no package lists it"));
    add_request(section, trace, library->load);
    section_add_row(section, "Found by", "%s", words_found_by(trace, library->load));
    add_trail(section, library->load, verbose);
    add_rivals(section, trace, library);
}

static void add_missing_library(struct section *section, const struct missing_library *missing)
{
    section_add_row(section, "Missing", "%s%s%s", text_or(missing->name, "a library"),
                    missing->needed_by ? ", needed by " : "", text_or(missing->needed_by, ""));
    list_each (copy, &missing->copies)
        section_add_row(section, "", "off the search path: %s", copy);
    list_each (other, &missing->other_versions)
        section_add_row(section, "", "another version: %s", other);
    if (missing->skipped)
        section_add_row(section, "", "for another architecture: %s", missing->skipped->path);
}

static void add_missing_symbols(struct section *section, const struct load_diagnosis *diagnosis,
                                bool verbose)
{
    int shown = 0;
    list_each (symbol, &diagnosis->missing_symbols) {
        if (!verbose && shown == MOST_BRIEF_SYMBOLS)
            break;
        section_add_preformatted(section, "Needs",
                                 text_or(symbol->demangled, text_or(symbol->name, "a symbol")));
        if (symbol->nearest)
            section_add_preformatted(section, "You have", symbol->nearest);
        shown++;
    }
    if (diagnosis->missing_symbol_count > shown)
        section_add_row(section, "", "and %d more", diagnosis->missing_symbol_count - shown);
    list_each (provider, &diagnosis->providers)
        if (provider->path && provider->better_copy)
            section_add_row(section, "Lacking", "%s; %s has what is needed", provider->path,
                            provider->better_copy);
}

static void add_diagnosis(struct section *section, const struct load_diagnosis *diagnosis,
                          bool verbose)
{
    list_each (missing, &diagnosis->missing_libraries)
        add_missing_library(section, missing);
    list_each (file, &diagnosis->damaged_files)
        section_add_row(section, "Damaged", "%s %s", text_or(file->path, "a file"),
                        damage_words[file->damage]);
    list_each (version, &diagnosis->missing_versions)
        section_add_row(section, "Too old", "%s lacks %s", text_or(version->provider, "a library"),
                        text_or(version->name, "a version"));
    add_missing_symbols(section, diagnosis, verbose);
}

void explain_failure(struct section *section, const struct trace *trace, const struct load *load,
                     bool verbose)
{
    section_add_row(section, "Failed", "%s", wording_failure(load))->tone = TONE_BAD;
    add_request(section, trace, load);
    add_trail(section, load, verbose);
    if (load->diagnosis)
        add_diagnosis(section, load->diagnosis, verbose);
}
