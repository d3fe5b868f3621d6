/* The system's package manager, which only root can run. */
#include "base/text.h"
#include "fix/installers/installer.h"

static bool serves(const struct target *target)
{
    return target->package && (target->package->installer == INSTALLER_DPKG ||
                               target->package->installer == INSTALLER_RPM);
}

static bool run(struct script *script, const struct target *target, const char *for_dpkg,
                const char *for_rpm, const string_list *names)
{
    struct buffer line = {0};
    buffer_add(&line, target->package->installer == INSTALLER_DPKG ? for_dpkg : for_rpm);
    script_finish(script, &line, names);
    if (text_equal(target->trace->run.user, "root"))
        return true;
    script->obstacle = text_format("As root, or by your administrator: %s", buffer_text(&line));
    return false;
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    if (order->flags & ORDER_SAME)
        return run(script, target, "apt-get install -y --reinstall", "yum reinstall -y",
                   &order->wanted);
    if (strings_contain(&order->wanted, target->package->name))
        return run(script, target, "apt-get install -y --only-upgrade", "yum upgrade -y",
                   &order->wanted);
    return run(script, target, "apt-get install -y", "yum install -y", &order->wanted);
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    return run(script, target, "dpkg --remove", "rpm --erase", names);
}

const struct installer_row system_installer = {serves, install, uninstall};
