#include "base/escape.h"
#include "base/text.h"
#include "fix/installers/installer.h"

/* The first that serves a place has it. */
static const struct installer_row *const installers[] = {
    &spack_installer,      &module_installer, &system_installer, &pixi_installer, &poetry_installer,
    &uv_project_installer, &conda_installer,  &uv_installer,     &pip_installer,
};

static const struct installer_row *installer_of(const struct target *target)
{
    array_each (installer, installers)
        if ((*installer)->serves(target))
            return *installer;
    return NULL;
}

bool target_install(struct script *script, const struct target *target, const struct order *order)
{
    const struct installer_row *installer = installer_of(target);
    return installer && installer->install(script, target, order);
}

bool target_remove(struct script *script, const struct target *target, const string_list *names)
{
    const struct installer_row *installer = installer_of(target);
    return installer && installer->remove(script, target, names);
}

bool script_finish(struct script *script, struct buffer *line, const string_list *words)
{
    list_each (word, words)
        buffer_format(line, " %s", escape_for_shell(word));
    list_push(&script->lines, buffer_text(line));
    return true;
}

static const struct environment *used_environment(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && trace_environment(trace, framework->environment))
            return trace_environment(trace, framework->environment);
    return graph_environment(trace, 0);
}

static const struct environment *environment_holding(const struct trace *trace, const char *site)
{
    list_each (environment, &trace->environments)
        if (strings_contain(&environment->site_packages, site))
            return environment;
    list_each (environment, &trace->environments)
        if (environment->user_site && text_equal(environment->user_site, site))
            return environment;
    return NULL;
}

struct target target_for_wheels(struct target target)
{
    const struct environment *environment = target.environment;
    target.conda_prefix = NULL;
    target.takes_wheels = environment && environment->python &&
                          (!environment->externally_managed || target.user_site || target.folder);
    return target;
}

struct target target_of(const struct trace *trace, const struct package *package)
{
    struct target target = {.trace = trace, .package = package};
    if (!package) {
        target.environment = used_environment(trace);
        if (target.environment && target.environment->kind == ENVIRONMENT_CONDA)
            target.conda_prefix = target.environment->prefix;
        else
            target = target_for_wheels(target);
    } else if (package->installer == INSTALLER_CONDA) {
        target.conda_prefix = text_or(package->environment, package->root);
        target.environment = trace_environment(trace, target.conda_prefix);
    } else if (package->installer == INSTALLER_PIP || package->installer == INSTALLER_UV) {
        const struct environment *holder = environment_holding(trace, package->root);
        target.environment = holder ? holder : used_environment(trace);
        target.user_site = holder && text_equal(holder->user_site, package->root);
        target.folder = holder ? NULL : package->root;
        target = target_for_wheels(target);
    }
    if (target.environment && !target.user_site && !target.folder)
        target.project = target.environment->project;
    return target;
}
