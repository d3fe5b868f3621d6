#include "output/output.h"

#include <string.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "output/backends.h"
#include "output/redact.h"

enum {
    /* Room for a long path or C++ signature; a program's error message can be megabytes. */
    LONGEST_BRIEF_TEXT = 700,
    JSON_FLAGS = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12),
};

struct output *output_open(const struct output_options *options, FILE *stream)
{
    struct output *output = NEW(struct output);
    *output = (struct output){*options, stream, options->redact ? redaction_create() : NULL};
    return output;
}

void output_protect(struct output *output, const struct trace *trace)
{
    if (output->redaction)
        redaction_learn(output->redaction, trace);
}

const char *output_redacted(const struct output *output, const char *text)
{
    return output->redaction ? redaction_apply(output->redaction, text) : text;
}

static const char *shortened(const char *text)
{
    size_t length = LONGEST_BRIEF_TEXT;
    if (strlen(text) <= length)
        return text;
    while ((text[length] & 0xC0) == 0x80)
        length--;
    return text_format("%s... (-v shows the rest)", text_slice(text, length));
}

/* Redaction comes first: it would not know a secret that was cut or escaped. */
static void clean(const struct output *output, const char **text, bool may_shorten)
{
    if (!*text)
        return;
    *text = escape_for_terminal(output_redacted(output, *text));
    if (may_shorten && !output->options.verbose && output->options.format != FORMAT_HTML)
        *text = shortened(*text);
}

static void clean_all(const struct output *output, string_list *texts, bool may_shorten)
{
    for (size_t index = 0; index < texts->count; index++)
        clean(output, &texts->items[index], may_shorten);
}

/* False when the block has nothing to show in this format. */
static bool clean_block(const struct output *output, struct block *block)
{
    clean(output, &block->label, true);
    clean_all(output, &block->lines, block->kind != BLOCK_COMMANDS);
    clean_all(output, &block->table.headers, true);
    list_each (row, &block->table.rows)
        clean_all(output, &row->cells, true);
    list_each (item, &block->items) {
        clean(output, &item->label, false);
        clean(output, &item->detail, false);
    }
    bool is_drawn = block->items.count && output->options.format == FORMAT_HTML;
    return block->lines.count || block->table.rows.count || is_drawn;
}

static bool clean_section(const struct output *output, struct section *section)
{
    clean(output, &section->title, true);
    size_t kept = 0;
    list_each (block, &section->blocks)
        if (clean_block(output, block))
            section->blocks.items[kept++] = block;
    section->blocks.count = kept;
    return kept > 0;
}

void output_document(const struct output *output, struct document *document)
{
    clean(output, &document->verdict, true);
    size_t kept = 0;
    list_each (section, &document->sections)
        if (clean_section(output, section))
            document->sections.items[kept++] = section;
    document->sections.count = kept;
    if (output->options.verbose)
        document->line_limit = 0;

    progress_end();
    if (output->options.format == FORMAT_HTML)
        backend_print_html(document, output->stream);
    else if (output->options.format == FORMAT_MARKDOWN)
        backend_print_markdown(document, output->stream);
    else
        backend_print_text(document, output->stream);
}

/* Members that hold one of a fixed set of words, which scripts rely on and no secret is among. */
static bool is_fixed_member(const char *name)
{
    static const char *const names[] = {"id",   "severity", "component", "origin", "found_by",
                                        "rule", "outcome",  "kind",      "state",  "lost_because"};
    array_each (fixed, names)
        if (text_equal(*fixed, name))
            return true;
    return false;
}

static void clean_json(const struct output *output, json_t *json, bool may_redact)
{
    if (json_is_string(json)) {
        const char *text = json_string_value(json);
        text = may_redact ? output_redacted(output, text) : text;
        json_string_set(json, utf8_is_valid(text) ? text : escape_for_terminal(text));
    }
    size_t index;
    const char *key;
    json_t *member;
    json_array_foreach (json, index, member)
        clean_json(output, member, may_redact);
    json_object_foreach (json, key, member)
        clean_json(output, member, output->redaction && !is_fixed_member(key));
}

void output_json(const struct output *output, json_t *json)
{
    clean_json(output, json, true);
    /* In one piece, since stderr has no buffer. */
    char *text = json_dumps(json, JSON_FLAGS);
    if (!text)
        die_out_of_memory();
    progress_end();
    fprintf(output->stream, "%s\n", text);
    free(text);
    json_decref(json);
}
