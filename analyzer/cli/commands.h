#pragma once

#include "cli/command.h"

/* Tracing a program, the command that has no name. */
extern const struct command run_command;

extern const struct command report_command;
extern const struct command why_command;
extern const struct command check_command;
extern const struct command diff_command;
extern const struct command inspect_command;
extern const struct command pid_command;
extern const struct command doctor_command;

/* The commands that have a name, as --help lists them; ended by NULL. */
extern const struct command *const named_commands[];
