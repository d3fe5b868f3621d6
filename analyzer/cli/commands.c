#include "cli/commands.h"

#include <stddef.h>

// clang-format off
const struct command *const named_commands[] = {
    &report_command,
    &why_command,
    &check_command,
    &diff_command,
    &inspect_command,
    &pid_command,
    &doctor_command,
    NULL,
};
// clang-format on
