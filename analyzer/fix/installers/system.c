/* The system's package manager, which only root can run. */
#include "fix/installers/installer.h"

static const char *command_for(const struct package *package, const struct order *order)
{
    bool is_dpkgs = package->installer == INSTALLER_DPKG;
    if (order->flags & ORDER_REMOVE)
        return is_dpkgs ? "dpkg --remove" : "rpm --erase";
    if (order->flags & ORDER_SAME)
        return is_dpkgs ? "apt-get install -y --reinstall" : "yum reinstall -y";
    if (strings_contain(&order->wanted, package->name))
        return is_dpkgs ? "apt-get install -y --only-upgrade" : "yum upgrade -y";
    return is_dpkgs ? "apt-get install -y" : "yum install -y";
}

bool system_installer(const struct target *target, const struct order *order)
{
    if (!target->is_systems)
        return false;
    const char *line = text_format("%s %s", command_for(target->package, order),
                                   escape_words_for_shell(order->wanted));
    list_push(&target->script->lines, line);
    if (!text_equal(target->trace->run.user, "root"))
        script_refuse(target->script, "As root, or by your administrator: %s", line);
    return true;
}
