/* What package managers wrote down about a file when they installed it. */
#pragma once

#include "trace/trace.h"

struct receipt {
    struct package *package;
    struct optional size;
    const char *digest; /* SHA-256 or dpkg's MD5, in hexadecimal; or NULL */
    bool is_link;
    bool is_rewritten; /* conda put the environment's path into it */

    enum claim_state state;
};
typedef LIST(struct receipt) receipt_list;

struct receipt *receipts_add(receipt_list *receipts, struct package *package);

/* Holds each receipt against the file, and returns the one whose package installed what is there
 * now, or else the one installed last. NULL for an empty list. */
struct receipt *receipts_settle(const receipt_list *receipts, const char *path);
