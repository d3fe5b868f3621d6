/* Fixes that install or remove a package. */
#include "base/escape.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "fix/installer.h"

static const struct system_installer {
    enum installer installer;
    const char *install;
    const char *reinstall;
    const char *upgrade;
    const char *uninstall;
} system_installers[] = {
    {INSTALLER_DPKG, "apt-get install -y", "apt-get install -y --reinstall",
     "apt-get install -y --only-upgrade", "dpkg --remove"},
    {INSTALLER_RPM, "yum install -y", "yum reinstall -y", "yum upgrade -y", "rpm --erase"},
};

static const struct system_installer *system_installer_of(const struct package *package)
{
    array_each (system, system_installers)
        if (package && package->installer == system->installer)
            return system;
    return NULL;
}

static bool advise(struct finding *finding, const char *advice)
{
    finding->advice = text_or(finding->advice, advice);
    return false;
}

static bool run_as_root(const struct trace *trace, struct finding *finding, const char *command,
                        const char *name)
{
    const char *line = text_format("%s %s", command, escape_for_shell(name));
    if (!text_equal(trace->run.user, "root"))
        return advise(finding, text_format("As root, or by your administrator: %s", line));
    fix_command(finding, "%s", line);
    return true;
}

/* conda's solver is free to replace whatever a request does not name. */
static void pin_frameworks(const struct target *target, string_list *words)
{
    if (target->installer != INSTALLER_CONDA)
        return;
    list_each (framework, &target->trace->frameworks) {
        const struct package *package = trace_package(target->trace, framework->package);
        if (package && package->installer == INSTALLER_CONDA &&
            text_equal(package->environment, target->prefix))
            strings_push_unique(words, package_pin(package));
    }
}

/* What conda's own libraries need comes from conda, and what wheels need comes as wheels. */
bool fix_install(const struct trace *trace, struct finding *finding, const struct package *beside,
                 struct fix_request request)
{
    const struct system_installer *system = system_installer_of(beside);
    if (system && request.system)
        return run_as_root(trace, finding, system->install, request.system);
    struct target target = target_of(trace, beside);
    if (target.installer == INSTALLER_CONDA && !request.conda)
        target = target_for_wheels(target);
    const char *wanted = target.installer == INSTALLER_CONDA ? request.conda : request.pypi;
    string_list words = text_words(wanted, " ");
    pin_frameworks(&target, &words);
    if (wanted && target_install(finding, &target, 0, &words))
        return true;
    const char *name = text_or(request.system, text_or(request.pypi, request.conda));
    return advise(finding, name ? text_format("Install %s.", name) : NULL);
}

bool fix_reinstall(const struct trace *trace, struct finding *finding,
                   const struct package *package)
{
    if (!package)
        return advise(finding, "Restore the file from wherever it came.");
    const struct system_installer *system = system_installer_of(package);
    if (system)
        return run_as_root(trace, finding, system->reinstall, package->name);
    /* A local version was built by hand, or is from an index other than PyPI. */
    const char *local =
        package->installer == INSTALLER_CONDA ? NULL : text_after(package->version, "+");
    bool from_torch_index = text_matches_any(local, "cpu cu[0-9][0-9][0-9] rocm*");
    if (package->source_url || package->editable || (local && !from_torch_index))
        return advise(finding, text_format("Install %s again from %s.", package->name,
                                           text_or(package->source_url, "where it came")));
    struct target target = target_of(trace, package);
    string_list words = {0};
    list_push(&words, package_pin(package));
    if (from_torch_index)
        words_add_torch_index(&words, local);
    return target_install(finding, &target, INSTALL_ALONE | INSTALL_AGAIN | INSTALL_FRESH,
                          &words) ||
           advise(finding, text_format("Install %s again.", package->name));
}

bool fix_upgrade(const struct trace *trace, struct finding *finding, const struct package *package,
                 const char *minimum)
{
    if (!package)
        return advise(finding, "Install a newer copy.");
    const struct system_installer *system = system_installer_of(package);
    if (system)
        return run_as_root(trace, finding, system->upgrade, package->name);
    const char *lowest = text_or(minimum, package->version);
    struct target target = target_of(trace, package);
    string_list words = {0};
    if (version_part(lowest, 0) >= 0) {
        list_push(&words, text_format("%s>%s%s,<%ld", package->name, minimum ? "=" : "", lowest,
                                      version_part(lowest, 0) + 1));
        pin_frameworks(&target, &words);
    }
    unsigned flags = target.installer == INSTALLER_CONDA ? 0 : INSTALL_ALONE;
    if (words.count && target_install(finding, &target, flags, &words))
        return true;
    return advise(finding, minimum ? text_format("Install %s %s or later.", package->name, minimum)
                                   : text_format("Install a newer %s.", package->name));
}

bool fix_uninstall(const struct trace *trace, struct finding *finding,
                   const struct package *package)
{
    if (!package)
        return advise(finding, "Move that copy out of the way.");
    const struct system_installer *system = system_installer_of(package);
    if (system)
        return run_as_root(trace, finding, system->uninstall, package->name);
    struct target target = target_of(trace, package);
    string_list names = {0};
    list_push(&names, package->name);
    return target_uninstall(finding, &target, &names) ||
           advise(finding, text_format("Remove %s from %s.", package->name,
                                       text_or(package->root, "where it is")));
}
