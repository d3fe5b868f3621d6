#include "base/credentials.h"

#include <regex.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

#define WORD "[A-Za-z0-9]"
#define DASHED "[A-Za-z0-9_-]"
#define VALUE "[^][:space:]'\"\\&,;<>(){}$]"
/* Not inside a word, unless after an escape such as \n or %20. */
#define START "(^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-F][0-9A-F])"
#define NAME_END "(token|secret|password|passwd|api[_-]?key|access_key)"

enum {
    MOST_GROUPS = 4
};

/* Sources: RFC 3986, 6750 and 7519, and each service's documentation of its tokens' prefixes. */
static const struct shape {
    const char *pattern;
    int secret_group;
    int flags;
} shapes[] = {
    {"://[^][:space:]/:'\"]*:([^[:space:]/'\"]+)@", 1, 0},
    {"://(" DASHED "{20,})@", 1, 0},
    {"/t/([a-z][a-z]-[0-9a-f-]{36})", 1, 0}, /* a conda channel's */
    {START "((hf|api_org|gh[pousr]|[rs]k_live|npm|gsk|r8)_" WORD "{20,})", 2, 0},
    {START
     "((github_pat_|glpat-|sk-|xox[a-z]-|pypi-AgE|nvapi-|wandb_v1_|dckr_pat_|AIza|ya29\\.)" DASHED
     "{20,})",
     2, 0},
    {START "(A[KS]IA[A-Z0-9]{16}|dapi[0-9a-f]{32})", 2, 0},
    {START "(eyJ" DASHED "{8,}\\." DASHED "{8,}\\." DASHED "*)", 2, 0},
    {"PRIVATE KEY-----([^-]{16,})", 1, 0},
    {"bearer (" VALUE "{12,})", 1, REG_ICASE},
    {"authorization['\"]?: b?['\"]?[a-z]+ (" VALUE "{8,})", 1, REG_ICASE},
    {"[?&](sig|signature|key|x-amz-signature|x-goog-signature)=(" VALUE "{8,})", 2, REG_ICASE},
    {NAME_END "(=['\"]?|['\"]: ['\"])(" VALUE "{8,})", 3, REG_ICASE},
};

bool credentials_is_variable(const char *name)
{
    return text_matches_any(name, "*TOKEN *TOKEN_* *SECRET* *PASSWORD* *PASSWD* *PASSPHRASE* "
                                  "*CREDENTIAL* *_KEY *_KEY_ID *APIKEY *_AUTH *_PAT *_JWT");
}

static const regex_t *compiled(const struct shape *shape)
{
    static regex_t expressions[ARRAY_COUNT(shapes)];
    static bool ready[ARRAY_COUNT(shapes)];
    ptrdiff_t index = shape - shapes;
    if (!ready[index] && regcomp(&expressions[index], shape->pattern, REG_EXTENDED | shape->flags))
        die_out_of_memory();
    ready[index] = true;
    return &expressions[index];
}

static const char *mask_shape(const struct shape *shape, const char *text, const char *mask,
                              string_list *found)
{
    struct buffer masked = {0};
    regoff_t done = 0, length = (regoff_t)strlen(text);
    regmatch_t groups[MOST_GROUPS] = {{0, length}};
    while (regexec(compiled(shape), text, MOST_GROUPS, groups, REG_STARTEND) == 0) {
        regmatch_t secret = groups[shape->secret_group];
        buffer_add_bytes(&masked, text + done, (size_t)(secret.rm_so - done));
        buffer_add(&masked, mask);
        list_push(found, text_slice(text + secret.rm_so, (size_t)(secret.rm_eo - secret.rm_so)));
        done = secret.rm_eo;
        groups[0] = (regmatch_t){done, length};
    }
    return done ? text_format("%s%s", buffer_text(&masked), text + done) : text;
}

const char *credentials_mask(const char *text, const char *mask, string_list *found)
{
    array_each (shape, shapes)
        text = mask_shape(shape, text, mask, found);
    return text;
}
