/* How a command's answer is printed. This is the one place that redacts and escapes. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "output/document.h"
#include "trace/trace.h"

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
};

struct output_options {
    enum output_format format;
    bool verbose;
    bool redact;
};

struct output {
    struct output_options options;
    FILE *stream;
    struct redaction *redaction; /* NULL without --redact */
};

/* With --redact, the user, host and home of this process are hidden from the start. */
struct output *output_open(const struct output_options *options, FILE *stream);

/* With --redact, also hides what is private in `trace`, which need not outlive the call. */
void output_protect(struct output *output, const struct trace *trace);

/* For text from a trace that goes into a message on stderr. */
const char *output_redacted(const struct output *output, const char *text);

/* For every format but JSON. The document is used up. */
void output_document(const struct output *output, struct document *document);

/* Takes the reference. Build strings with json_values.h, which accepts any bytes. */
void output_json(const struct output *output, json_t *json);
