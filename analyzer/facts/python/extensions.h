/* Gathers what trace/extensions.h describes. Each needs the frameworks and the failed loads. */
#pragma once

#include "trace/trace.h"

void extensions_gather(struct trace *trace);
void torch_substitutes_gather(struct trace *trace);
void build_tools_gather(struct trace *trace);
/* After the build tools. Reads source only where a rule could depend on it. */
void intents_gather(struct trace *trace);
