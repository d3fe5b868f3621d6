#pragma once

#include <stdio.h>

#include "cli/command.h"

/* "cudatrace why", or "cudatrace" for the command with no name. */
const char *help_invocation(const struct command *command);

void help_print(const struct command *command, FILE *stream);
