#include "fix/installers/installer.h"

void script_stop(struct script *script, const char *obstacle)
{
    script->obstacle = script->is_stuck ? script->obstacle : obstacle;
    script->is_stuck = true;
}

void target_spell(const struct target *target, const struct order *order)
{
    static bool (*const installers[])(const struct target *, const struct order *) = {
#define ROW(installer) installer,
#include "fix/installers/table.def"
    };
    array_each (installer, installers)
        if (order->wanted.count && (*installer)(target, order))
            return;
    script_stop(target->script, NULL);
}

void target_spell_aside(struct target target, const struct order *order)
{
    target.project = NULL;
    target_spell(&target, order);
}

string_list order_words(const struct order *order, const char *(*pin)(const struct package *))
{
    string_list words = texts_of(word, order->wanted, word);
    list_extend(&words, texts_of(package, order->held, pin(package)));
    return words;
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
    return first_of(home, trace->environments, strings_contain(&home->site_packages, site))
               ?: first_of(home, trace->environments, site && text_equal(home->user_site, site));
}

struct target target_for_wheels(struct target target)
{
    target.conda_prefix = NULL;
    target.takes_wheels =
        maybe(target.environment, python) &&
        (!target.environment->externally_managed || target.user_site || target.folder);
    return target;
}

struct target target_of(struct script *script, const struct trace *trace,
                        const struct package *package)
{
    enum installer installer = maybe(package, installer);
    struct target target = {script, trace, package,
                            .is_systems =
                                installer == INSTALLER_DPKG || installer == INSTALLER_RPM};
    if (!package) {
        target.environment = used_environment(trace);
        if (maybe(target.environment, kind) == ENVIRONMENT_CONDA)
            target.conda_prefix = target.environment->prefix;
        else
            target = target_for_wheels(target);
    } else if (package_is_conda(package)) {
        target.conda_prefix = text_or(package->environment, package->root);
        target.environment = trace_environment(trace, target.conda_prefix);
    } else if (package_is_wheel(package)) {
        const struct environment *holder = environment_holding(trace, package->root);
        target.environment = holder ?: used_environment(trace);
        target.user_site = holder && text_equal(holder->user_site, package->root);
        target.folder = holder ? NULL : package->root;
        target = target_for_wheels(target);
    }
    target.project = target.user_site || target.folder ? NULL : maybe(target.environment, project);
    return target;
}
