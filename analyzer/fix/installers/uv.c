/* uv in an environment that no project locks. It cannot install into the user site. */
#include "fix/installers/installer.h"

bool uv_installer(const struct target *target, const struct order *order)
{
    const struct environment *home = target->environment;
    if (!target->takes_wheels || !home->uv || target->user_site ||
        (home->has_pip && home->installer != INSTALLER_UV &&
         maybe(target->package, installer) != INSTALLER_UV))
        return false;
    const char *verb = order->flags & ORDER_REMOVE  ? "uninstall"
                       : order->flags & ORDER_TRIAL ? "install --dry-run"
                                                    : "install";
    run_for_wheels(target, order,
                   text_format("%s pip %s --python %s", escape_for_shell(home->uv), verb,
                               escape_for_shell(home->python)));
    return true;
}
