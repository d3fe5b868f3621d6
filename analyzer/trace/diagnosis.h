/* Why a load failed, worked out from its trail and the files. The loader stops at the first fault;
 * these lists hold all of them. Paths are real, and the trace has a file for each. */
#pragma once

#include "trace/search.h"

enum damage {
    DAMAGE_OTHER,
    DAMAGE_EMPTY,
    DAMAGE_TRUNCATED,
    DAMAGE_NOT_ELF,
    DAMAGE_OTHER_MACHINE,
    DAMAGE_NOT_A_LIBRARY, /* a directory, a program or an object file */
};

struct damaged_file {
    const char *path;
    const char *needed_by;
    enum damage damage;
    int64_t size;
    int64_t expected_size; /* the least that its own headers ask for; 0 when unknown */
    const char *machine;   /* that it was built for, as uname -m has it, where that is another */
};
typedef LIST(struct damaged_file) damaged_file_list;

struct missing_library {
    const char *name;
    const char *needed_by;
    string_list copies;           /* on disk under that name, where the search did not look */
    string_list other_versions;   /* the same library under another soname, the nearest first */
    struct damaged_file *skipped; /* a searched file of that name, built for another architecture */
    const char *blocked;          /* a searched path that is a broken link, or may not be read */
};
typedef LIST(struct missing_library) missing_library_list;

/* The library that was expected to have a missing symbol or version, and how it got there. */
struct provider {
    const char *path;
    const char *name;   /* as it was asked for */
    const char *opened; /* links unresolved */
    const char *requested_by;
    enum found_by found_by;
    const char *tag_owner;
    bool loaded_earlier;     /* it was in the process before the load that failed */
    const char *better_copy; /* a copy on disk that has all that this one lacks */
};
typedef LIST(struct provider) provider_list;

struct missing_symbol {
    const char *name;
    const char *demangled; /* NULL when it is not C++ */
    const char *version;
    const char *needed_by;
    const char *provider;  /* NULL when nothing tells which library should have it */
    const char *nearest;   /* demangled: the closest that the provider does export */
    bool other_string_abi; /* `nearest` is the same function in the other std::string ABI */
    bool out_of_scope;     /* the provider has it, but is neither a dependency nor global */
};
typedef LIST(struct missing_symbol) missing_symbol_list;

struct missing_version {
    const char *name; /* "GLIBCXX_3.4.30" */
    const char *needed_by;
    const char *provider;
    const char *newest; /* of the same series, that the provider does define */
};
typedef LIST(struct missing_version) missing_version_list;

enum failure_stage {
    STAGE_DLOPEN,  /* the program got NULL, and could go on */
    STAGE_STARTUP, /* the program never started */
    STAGE_CALL,    /* a lazily bound function was missing when called, which ends the process */
};

/* One failed request can leave several failed loads. The first carries the diagnosis. */
struct load_diagnosis {
    enum failure_stage stage;
    const char *message; /* the first fault in the loader's words, as inferred; NULL for none */
    missing_library_list missing_libraries;
    damaged_file_list damaged_files;
    missing_version_list missing_versions;
    /* Looked for only when every library is there. The first few are kept, the loader's first. */
    missing_symbol_list missing_symbols;
    int missing_symbol_count;
    provider_list providers;
    replay_list replays; /* only those that resolve it, the least invasive first */
};

struct provider *diagnosis_provider(const struct load_diagnosis *diagnosis, const char *path);

extern const struct enum_names damage_names, failure_stage_names;
extern const struct schema load_diagnosis_schema;
