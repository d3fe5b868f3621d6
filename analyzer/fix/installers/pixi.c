/* A workspace with a pixi.lock, which holds both conda's packages and wheels. */
#include "fix/installers/installer.h"

static const char *pixi(const struct target *target, const char *command)
{
    return text_format("%s %s --manifest-path %s",
                       escape_for_shell(text_or(target->project->program, "pixi")), command,
                       escape_for_shell(target->project->manifest));
}

/* `add` and `remove` bring only the default environment up to date. */
static const char *for_environment(const struct target *target, const struct order *order,
                                   const char *command)
{
    return text_format("%s%s -e %s", conda_cuda_override(target, order), pixi(target, command),
                       escape_for_shell(path_name(target->environment->prefix)));
}

static const char *pin_of_conda(const struct package *package)
{
    return package_is_conda_record(package)
               ? text_format("%s==%s", package->name, text_or(package->version, "*"))
               : NULL;
}

static const char *pin_of_wheel(const struct package *package)
{
    return package_is_conda_record(package) ? NULL : wheel_pin(package);
}

static bool change(const struct target *target, const struct order *order, const char *verb)
{
    const char *command =
        text_format("%s%s%s", order->flags & ORDER_REMOVE ? "" : conda_cuda_override(target, order),
                    pixi(target, verb), target->conda_prefix ? "" : " --pypi");
    string_list words = order_words(order, target->conda_prefix ? pin_of_conda : pin_of_wheel);
    return project_run(target, order, command, words, "--feature", "--feature");
}

bool pixi_installer(const struct target *target, const struct order *order)
{
    struct script *script = target->script;
    if (!text_equal(maybe(target->project, tool), "pixi"))
        return false;
    if (order->flags & ORDER_REMOVE) {
        /* What the manifest does not name came with another package, or by hand. */
        bool is_named = change(target, order, "remove");
        if (!is_named && target->conda_prefix)
            script_stop(script, NULL);
        else if (!is_named)
            target_spell_aside(*target, order);
    } else if (order->flags & ORDER_SAME) {
        string_list names = texts_of(word, order->wanted, text_slice(word, strcspn(word, "=")));
        script_run(script, "PIXI_CACHE_DIR=\"$(mktemp -d)\" %s %s",
                   for_environment(target, order, "reinstall"), escape_words_for_shell(names));
    } else if ((order->flags & ORDER_COMPILE) || project_flavor(target, order)) {
        script_refuse(script, "Ask for that in %s.", target->project->manifest);
    } else {
        /* pixi solves for the machine that the manifest describes, which by default has no GPU. */
        if (order->cuda)
            script_run_once(script, "%s add cuda %ld",
                            pixi(target, "workspace system-requirements"),
                            version_part(order->cuda, 0));
        change(target, order, order->flags & ORDER_TRIAL ? "add --no-install" : "add");
        if (!(order->flags & ORDER_TRIAL) &&
            !text_ends_with(target->environment->prefix, "/default"))
            list_push(&script->lines, for_environment(target, order, "install"));
    }
    return true;
}
