/* Every piece of text that a trace stores, found through the schema: a member that is added to
 * the model is covered with no change here. */
#pragma once

#include "trace/trace.h"

/* `section` is the kind of record, such as "processes". The result replaces `text`. */
typedef const char *text_editor(void *context, const char *section, const char *text);

/* Leaves out what is a path and nothing else. */
void trace_edit_texts(struct trace *trace, text_editor *edit, void *context);
