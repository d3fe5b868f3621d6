/* A project with a uv.lock. */
#include "fix/installers/installer.h"

static const char *add_options(const struct target *target, const struct order *order)
{
    const char *flavor = project_flavor(target, order);
    const char *options = order->flags & ORDER_TRIAL ? " --no-sync" : "";
    if (flavor)
        options = text_format(
            " --index %s%s",
            escape_for_shell(text_format("pytorch-%1$s=" TORCH_INDEX "%1$s", flavor)), options);
    list_each (name, &order->binaries)
        options = text_format("%s --no-build-package %s", options, escape_for_shell(name));
    list_each (word, &order->wanted)
        if (order->flags & ORDER_AGAIN)
            options = text_format("%s --reinstall-package %s", options,
                                  escape_for_shell(text_or(pep508_parse(word).name, word)));
    return options;
}

bool uv_project_installer(const struct target *target, const struct order *order)
{
    const struct project *project = target->project;
    if (!project_is_run_by(target, "uv"))
        return false;
    bool removes = order->flags & ORDER_REMOVE;
    /* The sync of `uv remove` would also take away all that was installed by hand. */
    const char *command =
        text_format("%s %s --project %s%s", escape_for_shell(project->program),
                    removes ? "remove" : "add", escape_for_shell(path_parent(project->manifest)),
                    removes ? " --no-sync" : add_options(target, order));
    if (!(order->flags & (ORDER_SAME | ORDER_COMPILE)))
        project_run(target, order, command, order_words(order, wheel_pin), "--group", "--optional");
    if (order->flags & (ORDER_SAME | ORDER_COMPILE | ORDER_REMOVE))
        target_spell_aside(*target, order);
    return true;
}
