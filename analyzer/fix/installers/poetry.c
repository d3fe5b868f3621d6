/* A project with a poetry.lock. */
#include "fix/installers/installer.h"

/* To add a package again is to forget the source that it came from. */
static const char *pin_from_pypi(const struct package *package)
{
    return wheel_flavor(package) ? NULL : wheel_pin(package);
}

static void change_manifest(const struct target *target, const struct order *order,
                            const char *poetry)
{
    const char *verb = order->flags & ORDER_REMOVE  ? "remove --lock"
                       : order->flags & ORDER_TRIAL ? "add --lock"
                                                    : "add";
    const char *flavor = project_flavor(target, order);
    if (flavor) {
        const char *source = escape_for_shell(text_format("pytorch-%s", flavor));
        script_run_once(target->script, "%s source add --priority explicit %s %s", poetry, source,
                        escape_for_shell(text_format(TORCH_INDEX "%s", flavor)));
        verb = text_format("%s --source %s", verb, source);
    }
    project_run(target, order, text_format("%s %s", poetry, verb),
                flavor ? order->wanted : order_words(order, pin_from_pypi), "--group",
                "--optional");
}

bool poetry_installer(const struct target *target, const struct order *order)
{
    const struct project *project = target->project;
    if (!project_is_run_by(target, "poetry"))
        return false;
    string_list names = texts_of(word, order->wanted, package_name_normalize(word));
    if ((order->flags & ORDER_REMOVE) &&
        any_of(entry, project->dependencies,
               entry->is_extra && strings_contain(&names, entry->name)))
        script_refuse(target->script, "poetry cannot remove from an extra: edit %s.",
                      project->manifest);
    if (!(order->flags & (ORDER_SAME | ORDER_COMPILE)))
        change_manifest(target, order,
                        text_format("%s -C %s", escape_for_shell(project->program),
                                    escape_for_shell(path_parent(project->manifest))));
    if (order->flags & (ORDER_SAME | ORDER_COMPILE | ORDER_REMOVE))
        target_spell_aside(*target, order);
    return true;
}
