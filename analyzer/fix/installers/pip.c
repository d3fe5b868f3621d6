#include "fix/installers/installer.h"

/* Ubuntu 22.04 has an older one. */
#define FIRST_PIP_WITH_DRY_RUN "22.2"

void run_for_wheels(const struct target *target, const struct order *order, const char *command)
{
    unsigned flags = order->flags;
    if (target->folder && (flags & ORDER_REMOVE))
        script_stop(target->script, NULL);
    if (target->project && !(flags & (ORDER_SAME | ORDER_REMOVE)))
        script_note(target->script, "Make the same change in %s, or %s will undo it.",
                    target->project->manifest, target->project->tool);
    if (target->folder && !(flags & ORDER_TRIAL))
        command =
            text_format("%s --upgrade --target %s", command, escape_for_shell(target->folder));
    command = text_format(
        "%s%s%s%s%s", command, flags & (ORDER_SAME | ORDER_COMPILE) ? " --no-cache-dir" : "",
        flags & ORDER_COMPILE ? " --no-build-isolation" : "",
        flags & ORDER_AGAIN ? " --force-reinstall" : "", flags & ORDER_ALONE ? " --no-deps" : "");
    list_each (name, &order->binaries)
        command = text_format("%s --only-binary %s", command, escape_for_shell(name));
    string_list words = order_words(order, wheel_pin);
    if (flags & ORDER_OFF_PYPI) {
        list_push(&words, "--index-url");
        list_push(&words, text_format(TORCH_INDEX "%s", order->flavor));
    }
    script_run(target->script, "%s %s", command, escape_words_for_shell(words));
}

bool pip_installer(const struct target *target, const struct order *order)
{
    if (!target->takes_wheels)
        return false;
    const char *python = escape_for_shell(target->environment->python);
    if (!target->environment->has_pip)
        script_run_once(target->script, "%s -m ensurepip", python);
    const char *verb = text_format("%s%s%s",
                                   order->flags & ORDER_REMOVE ? "uninstall -y"
                                   : target->user_site         ? "install --user"
                                                               : "install",
                                   target->user_site && target->environment->externally_managed
                                       ? " --break-system-packages"
                                       : "",
                                   order->flags & ORDER_TRIAL ? " --dry-run" : "");
    const struct package *pip = graph_package(target->environment, "pip");
    struct order own = *order;
    if ((order->flags & ORDER_TRIAL) && pip &&
        version_compare(pip->version, FIRST_PIP_WITH_DRY_RUN) < 0) {
        verb = "download -d \"$(mktemp -d)\"";
        own.flags = (order->flags & ~(unsigned)ORDER_AGAIN) | ORDER_ALONE;
        own.held.count = 0;
    }
    run_for_wheels(target, &own, text_format("%s -m pip %s", python, verb));
    return true;
}
