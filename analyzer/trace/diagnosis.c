#include "trace/diagnosis.h"

// clang-format off
DEFINE_SCHEMA(missing_symbol,
    REQUIRED_FIELD(missing_symbol, name),
    FIELD(missing_symbol, demangled),
    FIELD(missing_symbol, needed_by),
    FIELD(missing_symbol, nearest));

DEFINE_SCHEMA(load_diagnosis,
    FIELD(load_diagnosis, missing_libraries),
    LIST_FIELD(load_diagnosis, missing_symbols, missing_symbol_schema));
// clang-format on
