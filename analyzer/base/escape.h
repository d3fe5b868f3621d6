/* Keeps text from the traced program from being read as anything but text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/list.h"

/* Decodes the character at `text`, and returns its length in bytes: 0 when it is not UTF-8. */
size_t utf8_decode(const char *text, uint32_t *code_point);
bool utf8_is_valid(const char *text);

/* Spells out controls (line breaks too), direction overrides and stray bytes as \xNN. */
const char *escape_for_terminal(const char *text);

/* One shell word that is also safe to print: unchanged when plain, else '...' or $'...'. */
const char *escape_for_shell(const char *word);
/* Each of them so, with a space between each two. */
const char *escape_words_for_shell(string_list words);
