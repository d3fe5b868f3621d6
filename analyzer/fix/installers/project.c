/* What the tools of locked projects have in common. */
#include "base/escape.h"
#include "base/pool.h"
#include "base/text.h"
#include "fix/installers/installer.h"
#include "formats/requirements/pep508.h"

bool project_is_of(const struct target *target, const char *tool)
{
    return target->project && text_equal(target->project->tool, tool);
}

const struct target *project_aside(const struct target *target)
{
    struct target *plain = NEW(struct target);
    *plain = *target;
    plain->project = NULL;
    return plain;
}

/* A project that takes a package from one of PyTorch's indexes keeps to it until told otherwise. */
const char *project_flavor(const struct target *target, const struct order *order)
{
    bool is_needed = order->flags & ORDER_OFF_PYPI;
    list_each (word, &order->wanted)
        is_needed |=
            wheel_flavor(graph_package(target->environment, pep508_parse(word).name)) != NULL;
    return is_needed ? order->flavor : NULL;
}

/* NULL for a package that the manifest does not name. */
static const char *group_option(const struct target *target, struct project_words words,
                                const char *requirement)
{
    const char *name = pep508_parse(requirement).name, *option = NULL;
    list_each (dependency, &target->project->dependencies) {
        if (!text_equal(dependency->name, name))
            continue;
        if (!dependency->group)
            return "";
        option = text_format(" %s %s", dependency->is_extra ? words.extra : words.group,
                             escape_for_shell(dependency->group));
    }
    return option;
}

/* One command for each group, the main one first. What no group lists goes with the first. */
static void run_by_group(struct script *script, const struct target *target,
                         struct project_words words, const string_list *requirements, bool adds)
{
    string_list options = {0};
    const char *unlisted =
        adds ? text_or(group_option(target, words, requirements->items[0]), "") : NULL;
    list_each (word, requirements)
        strings_push_unique(&options, text_or(group_option(target, words, word), unlisted));
    strings_sort(&options);
    list_each (option, &options) {
        string_list members = {0};
        list_each (word, requirements)
            if (text_equal(option, text_or(group_option(target, words, word), unlisted)))
                list_push(&members, word);
        struct buffer line = {0};
        buffer_format(&line, "%s%s", adds ? words.add : words.remove, option);
        script_finish(script, &line, &members);
    }
}

bool project_add(struct script *script, const struct target *target, struct project_words words,
                 const string_list *requirements)
{
    run_by_group(script, target, words, requirements, true);
    return true;
}

void project_remove(struct script *script, const struct target *target, struct project_words words,
                    const string_list *names)
{
    run_by_group(script, target, words, names, false);
}
