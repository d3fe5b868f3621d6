/* uv in an environment that no project locks. */
#include "base/escape.h"
#include "fix/installers/installer.h"

/* uv cannot install into the user site. */
static bool serves(const struct target *target)
{
    const struct environment *environment = target->environment;
    return target->takes_wheels && environment->uv && !target->user_site &&
           (environment->installer == INSTALLER_UV || !environment->has_pip ||
            (target->package && target->package->installer == INSTALLER_UV));
}

static struct buffer start(const struct target *target, const char *verb)
{
    struct buffer line = {0};
    buffer_format(&line, "%s pip %s --python %s", escape_for_shell(target->environment->uv), verb,
                  escape_for_shell(target->environment->python));
    return line;
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    struct buffer line =
        start(target, order->flags & ORDER_TRIAL ? "install --dry-run" : "install");
    return script_finish_for_wheels(script, &line, target, order);
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    struct buffer line = start(target, "uninstall");
    return !target->folder && script_finish(script, &line, names);
}

const struct installer_row uv_installer = {serves, install, uninstall};
