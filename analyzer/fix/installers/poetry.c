/* A project with a poetry.lock. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "fix/installers/installer.h"
#include "knowledge/components.h"

static bool serves(const struct target *target)
{
    return project_is_of(target, "poetry") && target->project->program && target->takes_wheels;
}

static const char *poetry(const struct project *project, const char *command)
{
    return text_format("%s -C %s %s", escape_for_shell(project->program),
                       escape_for_shell(path_parent(project->manifest)), command);
}

static struct project_words words_of(const struct project *project, const char *add)
{
    return (struct project_words){poetry(project, add), poetry(project, "remove --lock"), "--group",
                                  "--optional"};
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    if (order->flags & (ORDER_SAME | ORDER_COMPILE))
        return target_install(script, project_aside(target), order);
    const char *add = order->flags & ORDER_TRIAL ? "add --lock" : "add";
    const char *flavor = project_flavor(target, order);
    if (flavor) {
        const char *source = escape_for_shell(text_format("pytorch-%s", flavor));
        const char *declare = text_format("source add --priority explicit %s %s", source,
                                          escape_for_shell(torch_index_url(flavor)));
        strings_push_unique(&script->lines, poetry(target->project, declare));
        add = text_format("%s --source %s", add, source);
    }
    string_list words = {0};
    list_each (word, &order->wanted)
        list_push(&words, word);
    /* To add a package again is to forget the source that it came from. */
    list_each (package, &order->held)
        if (!flavor && !wheel_flavor(package))
            list_push(&words, wheel_pin(package));
    return project_add(script, target, words_of(target->project, add), &words);
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    list_each (dependency, &target->project->dependencies)
        list_each (name, names)
            if (dependency->is_extra &&
                text_equal(dependency->name, package_name_normalize(name))) {
                script->obstacle = text_format("poetry cannot remove from an extra: edit %s.",
                                               target->project->manifest);
                return false;
            }
    project_remove(script, target, words_of(target->project, "add"), names);
    return target_remove(script, project_aside(target), names);
}

const struct installer_row poetry_installer = {serves, install, uninstall};
