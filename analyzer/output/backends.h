/* The formats behind output.h. The document that they get is redacted, has no empty section or
 * table, and holds only printable UTF-8. */
#pragma once

#include <stdio.h>

#include "output/document.h"

void backend_print_text(const struct document *document, FILE *stream);
void backend_print_markdown(const struct document *document, FILE *stream);
void backend_print_html(const struct document *document, FILE *stream);
