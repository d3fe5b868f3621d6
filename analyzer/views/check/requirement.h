/* A SPEC of `check --require`, and whether a trace meets it. */
#pragma once

#include "trace/trace.h"

enum requirement_kind {
    REQUIRE_VERSION,
    REQUIRE_ORIGIN,
    REQUIRE_FOLDER,
    REQUIRE_NO_JIT,
};

struct requirement {
    const char *text; /* as it was typed */
    enum requirement_kind kind;
    const char *library;
    const struct relation *relation;
    const char *version;
    enum origin origin;
    const char *folder;      /* as it was typed; the caller makes it absolute */
    const char *real_folder; /* the same without links, for the caller to fill in; may be NULL */
};
typedef LIST(struct requirement) requirement_list;

/* NULL, and a `problem` that can follow the SPEC and a colon, when `text` is no SPEC. */
struct requirement *requirement_parse(const char *text, const char **problem);

/* What is required, in words: "cudnn 9.1 or later". */
const char *requirement_wording(const struct requirement *requirement);

struct judgement {
    string_list meeting; /* what was seen that meets it */
    string_list failing; /* what was seen that does not; it is met when this is empty */
};

/* Judges what the trace holds. Whether that is everything is the caller's question. */
struct judgement requirement_judge(const struct requirement *requirement,
                                   const struct trace *trace);
