/* Secrets that are known by their looks. */
#pragma once

#include <stdbool.h>

#include "base/list.h"

/* HF_TOKEN, WANDB_API_KEY, AWS_SECRET_ACCESS_KEY and SLURM_JWT, but not TOKENIZER_NAME. */
bool credentials_is_variable(const char *name);

/* Puts `mask` in place of the password in a URL, a token of a well-known service, and a value that
 * follows "Bearer" or a name such as "api_key=". Adds each to `found`. */
const char *credentials_mask(const char *text, const char *mask, string_list *found);
