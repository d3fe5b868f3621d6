#include "views/why.h"

#include <strings.h>

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "output/json_values.h"
#include "views/explain.h"
#include "views/findings.h"
#include "views/json_model.h"
#include "views/wording.h"
#include "words/owners.h"
#include "words/phrases.h"
#include "words/reasons.h"

struct answer {
    const struct trace *trace;
    const char *name;
    library_list loaded;
    library_list undone;
    load_list failed;      /* one for each distinct request and error */
    library_list related;  /* other parts or majors that did load */
    file_list on_disk;     /* copies that the trace knows of, when none loaded */
    file_list static_ones; /* for cudart */
    finding_list findings; /* of the whole run */
};

static const char *component_named(const char *name)
{
    return component_family(name) ? name : library_component(text_format("%s.so", name));
}

static void gather_loads(struct answer *answer)
{
    const char *family = component_family(component_named(answer->name));
    const char *stem = library_stem(answer->name);
    library_list libraries = libraries_of(answer->trace);
    list_each (library, &libraries) {
        const struct file *file = library->file;
        if (load_is_named(answer->trace, library->load, answer->name))
            list_push(&answer->loaded, library);
        else if ((family && text_equal(component_family(file->component), family)) ||
                 (stem && text_equal(library_stem(file->path), stem)))
            list_push(&answer->related, library);
    }
    if (text_equal(family, "cudart"))
        answer->static_ones = libraries_with_static_runtime(answer->trace, &libraries);
    library_list undone = libraries_undone(answer->trace);
    list_each (library, &undone)
        if (load_is_named(answer->trace, library->load, answer->name))
            list_push(&answer->undone, library);
    struct map seen = {0};
    list_each (load, &answer->trace->loads)
        if (load->failed && !load_was_undone(answer->trace, load) &&
            load_is_named(answer->trace, load, answer->name) &&
            map_add(&seen, text_format("%s\n%s", text_or(load->name, ""),
                                       text_or(load->requested_by, ""))))
            list_push(&answer->failed, load);
}

static struct answer gather(const struct trace *trace, const char *name)
{
    struct answer answer = {.trace = trace, .name = name};
    gather_loads(&answer);
    if (!answer.loaded.count && !answer.undone.count && !answer.failed.count)
        list_each (file, &trace->files)
            if (library_stem(file->path) && library_is_named(file, name))
                list_push(&answer.on_disk, file);
    return answer;
}

bool why_has_answer(const struct trace *trace, const char *name)
{
    struct answer answer = gather(trace, name);
    if (answer.loaded.count || answer.undone.count || answer.failed.count || answer.on_disk.count ||
        answer.related.count)
        return true;
    if (component_named(name) || text_equal(name, "driver"))
        return true;
    return library_stem(name) && !libraries_suggest(trace, name);
}

/* A failure that an error or a warning rests on comes before a harmless probe. */
static const struct load *telling_failure(const struct answer *answer)
{
    list_each (load, &answer->failed)
        if (!findings_call_harmless(&answer->findings, load))
            return load;
    return answer->loaded.count || answer->undone.count ? NULL : list_first(&answer->failed);
}

static const char *loaded_sentence(const struct answer *answer)
{
    const struct library *first = answer->loaded.items[0];
    const struct file *file = first->file;
    size_t copies = 0;
    list_each (library, &answer->loaded)
        copies += !library->repeats;
    return text_format("%s%s%s is from %s, %s.%s", library_label(file), file->version ? " " : "",
                       text_or(file->version, ""), words_origin_briefly(answer->trace, file),
                       words_how_found(answer->trace, first->load),
                       copies > 1 ? text_format(" %zu files of that name loaded.", copies) : "");
}

static void set_verdict(struct document *document, const struct answer *answer)
{
    const struct load *failure = telling_failure(answer);
    const struct file *holder = list_first(&answer->static_ones);
    /* "cuda never loaded" would be read as the runtime. */
    const char *name =
        strcasecmp(answer->name, DRIVER_COMPONENT) == 0 ? "The driver (libcuda)" : answer->name;
    if (failure)
        document_set_verdict(document, TONE_BAD, "%s failed to load: %s", name,
                             wording_failure(failure));
    else if (answer->loaded.count)
        document_set_verdict(document, TONE_PLAIN, "%s", loaded_sentence(answer));
    else if (answer->undone.count)
        document_set_verdict(document, TONE_BAD,
                             "%s was found at %s, but the request that needed it failed.", name,
                             answer->undone.items[0]->file->path);
    else if (holder)
        document_set_verdict(document, TONE_PLAIN, "%s is linked statically into %s.", name,
                             holder->path);
    else if (answer->trace->gaps.count || answer->trace->run.kind == RUN_SNAPSHOT)
        document_set_verdict(document, TONE_WARNING, "%s was not seen to load.", name);
    else
        document_set_verdict(document, TONE_PLAIN, "%s never loaded: nothing asked for it.", name);
}

static bool finding_is_about(const struct finding *finding, const struct answer *answer)
{
    list_each (load, &finding->fault.loads)
        if (load_is_named(answer->trace, load, answer->name))
            return true;
    list_each (library, &answer->loaded)
        if (fault_concerns(&finding->fault, SUBJECT_FILE, library->file->path))
            return true;
    return false;
}

static void add_failures(struct document *document, const struct answer *answer, bool verbose)
{
    list_each (load, &answer->failed) {
        bool harmless = findings_call_harmless(&answer->findings, load);
        struct section *section = document_add_section(
            document, text_format("%s did not load", text_or(load->name, answer->name)));
        section->tone = harmless ? TONE_PLAIN : TONE_BAD;
        if (harmless && answer->loaded.count && !verbose) {
            section_add_paragraph(section, "That was a harmless try; -v gives its search.");
            continue;
        }
        explain_failure(section, answer->trace, load, verbose);
        if (harmless)
            section_add_paragraph(section, "No error or warning rests on this failure.");
    }
}

static void add_context(struct document *document, const struct answer *answer)
{
    struct section *section = document_add_section(document, NULL);
    list_each (file, &answer->static_ones)
        section_add_row(section, "Static", "version %s is linked into %s",
                        text_or(file->static_cudart_version, "unknown"), file->path);
    string_list names = {0};
    list_each (library, &answer->related)
        strings_push_unique(&names, text_or(library->file->soname, path_name(library->file->path)));
    if (names.count)
        section_add_row(section, "Related", "%s did load", phrase_list(&names, SIZE_MAX));
    list_each (file, &answer->on_disk)
        section_add_row(section, file_index ? "" : "On disk", "%s", file->path);
    section_add_gaps(section, &answer->trace->gaps, false);
}

static void add_body(struct document *document, const struct answer *answer, bool verbose)
{
    list_each (library, &answer->loaded)
        explain_library(document_add_section(document, NULL), answer->trace, library, verbose);
    list_each (library, &answer->undone)
        if (verbose || !answer->loaded.count)
            explain_library(document_add_section(document, NULL), answer->trace, library, verbose);
    add_failures(document, answer, verbose);
    list_each (finding, &answer->findings)
        if (finding_is_about(finding, answer))
            document_add_finding(document, finding_heading(finding), finding, PRIORITY_NORMAL,
                                 verbose);
    add_context(document, answer);
}

static json_t *with_trail(json_t *row, const struct load *load)
{
    json_object_set_new(row, "trail", json_trail(load));
    json_object_set_new(row, "trail_observed", json_boolean(load->trail_observed));
    return row;
}

static json_t *answer_json(const struct answer *answer, const char *verdict)
{
    json_t *loaded = json_array(), *failed = json_array(), *findings = json_array();
    list_each (library, &answer->loaded) {
        json_t *row = json_library(answer->trace, library);
        json_library_add_pids(row, answer->trace, library);
        json_array_append_new(loaded, with_trail(row, library->load));
    }
    list_each (library, &answer->undone)
        json_array_append_new(
            failed, with_trail(json_failed_load(library->load, &answer->findings), library->load));
    list_each (load, &answer->failed)
        json_array_append_new(failed, with_trail(json_failed_load(load, &answer->findings), load));
    list_each (finding, &answer->findings)
        if (finding_is_about(finding, answer))
            json_array_append_new(findings, json_finding(finding));
    return JSON_OBJECT({"schema", json_integer(JSON_SCHEMA)}, {"verdict", json_text(verdict)},
                       {"name", json_text(answer->name)},
                       {"complete", json_boolean(!answer->trace->gaps.count)},
                       {"libraries", loaded}, {"failed_loads", failed}, {"findings", findings});
}

void why_print(const struct trace *trace, const char *name, const struct output *output)
{
    struct answer answer = gather(trace, name);
    answer.findings = rules_diagnose(trace);
    struct document document = {0};
    set_verdict(&document, &answer);
    if (output->options.format == FORMAT_JSON) {
        output_json(output, answer_json(&answer, document.verdict));
        return;
    }
    add_body(&document, &answer, output->options.verbose);
    output_document(output, &document);
}
