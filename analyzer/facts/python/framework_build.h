/* What a framework's own files say of its version and of what it was built for. */
#pragma once

#include "trace/trace.h"

/* As they are imported. */
string_list framework_names(void);

/* Needs the framework's name, directory and package. */
void framework_describe_build(struct trace *trace, struct framework *framework);
