#include "cli/machine_options.h"

#include "base/pool.h"
#include "base/text.h"

static void refuse(const struct command *command, const char *problem)
{
    if (problem)
        command_misused(command, "%s", problem);
}

machine_list machines_from_options(const struct command *command, const string_list *gpus,
                                   const char *driver)
{
    machine_list machines = {0};
    if (driver)
        refuse(command, machine_set_driver(&(struct machine){0}, driver));
    list_each (value, gpus) {
        string_list names = text_split(value, ",");
        list_each (name, &names) {
            struct machine *machine = NEW(struct machine);
            refuse(command, machine_set_gpu(machine, text_or(text_before(name, "@"), name)));
            const char *own_driver = text_or(text_after(name, "@"), driver);
            if (own_driver)
                refuse(command, machine_set_driver(machine, own_driver));
            list_push(&machines, machine);
        }
    }
    return machines;
}

void machine_require_possible(const struct command *command, const struct machine *machine)
{
    refuse(command, machine_why_impossible(machine));
}
