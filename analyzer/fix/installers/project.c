/* What the tools of locked projects have in common. */
#include "fix/installers/installer.h"

bool project_is_run_by(const struct target *target, const char *tool)
{
    const struct project *project = target->project;
    return project && text_equal(project->tool, tool) && project->program && target->takes_wheels;
}

/* A project that takes a package from one of PyTorch's indexes keeps to it until told otherwise. */
const char *project_flavor(const struct target *target, const struct order *order)
{
    bool has_one =
        any_of(word, order->wanted,
               wheel_flavor(graph_package(target->environment, pep508_parse(word).name)));
    return has_one || (order->flags & ORDER_OFF_PYPI) ? order->flavor : NULL;
}

/* NULL for a package that the manifest does not name. */
static const char *option_for(const struct project *project, const char *word, const char *group,
                              const char *extra)
{
    const char *name = pep508_parse(word).name, *option = NULL;
    list_each (entry, &project->dependencies)
        if (text_equal(entry->name, name) && !entry->group)
            return "";
        else if (text_equal(entry->name, name))
            option = text_format(" %s %s", entry->is_extra ? extra : group,
                                 escape_for_shell(entry->group));
    return option;
}

/* The main group comes first. What no group lists is added with the first word, and not removed. */
bool project_run(const struct target *target, const struct order *order, const char *command,
                 string_list words, const char *group, const char *extra)
{
    string_list owners = {0};
    const char *first = option_for(target->project, words.items[0], group, extra);
    const char *unlisted = order->flags & ORDER_REMOVE ? NULL : text_or(first, "");
    list_each (word, &words)
        list_push(&owners, text_or(option_for(target->project, word, group, extra), unlisted));
    string_list options = texts_of(option, owners, option);
    strings_sort(&options);
    list_each (option, &options) {
        string_list members = those_of(word, words, text_equal(owners.items[word_index], option));
        script_run(target->script, "%s%s %s", command, option, escape_words_for_shell(members));
    }
    return options.count > 0;
}
