/* --gpu and --driver, as doctor and inspect take them. */
#pragma once

#include "cli/command.h"
#include "knowledge/machines.h"

/* Each of `gpus` is GPU or GPU@DRIVER, or a list of those with commas. `driver` is for those that
 * name none, and may be NULL. Exits on a name that it does not know. */
machine_list machines_from_options(const struct command *command, const string_list *gpus,
                                   const char *driver);

/* Exits when the machine's driver does not know its GPU. */
void machine_require_possible(const struct command *command, const struct machine *machine);
