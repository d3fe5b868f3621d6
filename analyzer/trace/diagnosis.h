/* Why a load failed, worked out from its trail and the files. */
#pragma once

#include "trace/schema.h"

struct missing_symbol {
    const char *name;
    const char *demangled;
    const char *needed_by;
    const char *nearest; /* demangled: the closest that a loaded library does export */
};
typedef LIST(struct missing_symbol) missing_symbol_list;

struct load_diagnosis {
    string_list missing_libraries; /* all of them: the loader names only the first */
    missing_symbol_list missing_symbols;
};

extern const struct schema load_diagnosis_schema;
