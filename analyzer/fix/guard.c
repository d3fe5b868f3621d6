/* Checks a step against the installed packages, so that it breaks none of them. */
#include "fix/installers/installer.h"

static bool is_wanted(const struct order *order, const struct package *package)
{
    string_list names = texts_of(word, order->wanted, pep508_parse(word).name);
    return strings_contain(&names, package_python_name(package)) ||
           strings_contain(&names, package_name_normalize(package->name));
}

/* The order names it, or the fix takes it away. */
static bool is_changed(const struct fix *fix, const struct order *order,
                       const struct package *package)
{
    return is_wanted(order, package) ||
           any_of(step, fix->steps, any_of(removed, step->removed, removed == package));
}

/* Moves a dependent that accepts none of the order, unless it is broken or will move anyway. */
static void follow(const struct target *target, struct order *order, const struct need *need,
                   bool upwards)
{
    const struct package *declarer = need->declarer;
    const char *name = package_python_name(declarer);
    bool is_alone = order->flags & ORDER_ALONE;
    if (is_alone ? needs_unmet(target->trace, declarer).count > 0
                 : any_of(other, needs_on(target->trace, declarer),
                          need_is_unmet(other) && is_wanted(order, other->declarer)))
        return;
    if (is_alone || !package_is_published(declarer) || !declarer->version ||
        package_is_framework(target->trace, declarer)) {
        script_refuse(
            target->script,
            "That would break %s, which requires %s: change both, or use a separate environment.",
            declarer->name, need->word);
        return;
    }
    list_push(&order->wanted, text_format("%s%s", name, range_beyond(declarer->version, upwards)));
    if (declarer->has_binaries)
        list_push(&order->binaries, name);
    script_note(target->script, "%s must move with %s.", name, need->name);
}

static bool has_ceiling(const char *range)
{
    return text_matches_any(range, "*<* *[=~]=*");
}

/* The limit that a package outside the order sets on one of the `mover`'s dependencies. */
static const char *limit_of(const struct trace *trace, const struct order *order,
                            const struct package *mover, const struct need *need)
{
    const struct package *other = need->declarer;
    if (need->state != NEED_MET || other == mover || is_wanted(order, other) ||
        need_between(trace, mover, other) || package_is_conda_record(other))
        return NULL;
    /* What is compiled for NumPy 1 seldom says so. */
    bool is_for_numpy_1 = other->has_binaries && text_equal(need->name, "numpy") &&
                          text_starts_with(need->installed->version, "1.");
    return has_ceiling(need->versions) ? need->versions : is_for_numpy_1 ? "<2" : NULL;
}

/* Another release of a package may want later releases of what it shares with others. */
static void keep_shared(const struct target *target, struct order *order,
                        const struct package *mover)
{
    const struct trace *trace = target->trace;
    if (!target->takes_wheels || target->project || (order->flags & (ORDER_ALONE | ORDER_OFF_PYPI)))
        return;
    need_list needs = needs_of(trace, mover);
    list_each (need, &needs) {
        if (!need->installed || need_is_unmet(need) || is_wanted(order, need->installed) ||
            package_is_framework(trace, need->installed) ||
            (!*need->versions && !text_equal(need->name, "numpy")))
            continue;
        string_list limits =
            texts_of(other, needs_on(trace, need->installed), limit_of(trace, order, mover, other));
        if (limits.count)
            list_push(&order->wanted, text_format("%s%s", need->name, text_join(&limits, ",")));
    }
}

/* pip and uv look only at the packages that they are asked for, and break the rest. */
static void keep_dependents(const struct target *target, const struct fix *fix, struct order *order,
                            size_t index)
{
    struct pep508 wanted = pep508_parse(order->wanted.items[index]);
    const struct package *installed = graph_package(target->environment, wanted.name);
    if (!installed || pep440_allows(wanted.specifiers, installed->version) != FIT_NO)
        return;
    const char *range = wanted.specifiers;
    bool upwards = range_is_above(range, installed->version);
    need_list needs = needs_on(target->trace, installed);
    list_each (need, &needs) {
        if (need->state != NEED_MET || package_is_conda_record(need->declarer) ||
            is_changed(fix, order, need->declarer))
            continue;
        if (!ranges_meet(range, need->versions)) {
            follow(target, order, need, upwards);
        } else if (upwards && has_ceiling(need->versions) && !text_starts_with(range, "==") &&
                   !text_contains(range, need->versions)) {
            range = text_format("%s,%s", range, need->versions);
            order->wanted.items[index] =
                text_format("%s,%s", order->wanted.items[index], need->versions);
        }
    }
    if (upwards)
        keep_shared(target, order, installed);
}

/* conda's solver may replace whatever a request does not name. */
static bool may_move(const struct target *target, const struct order *order,
                     const struct package *framework)
{
    if (target->conda_prefix)
        return package_is_conda_record(framework);
    list_each (word, &order->wanted) {
        const struct package *known = graph_package(target->environment, pep508_parse(word).name);
        if (known ? need_between(target->trace, known, framework) != NULL
                  : !text_starts_with(word, "nvidia-"))
            return graph_package(target->environment, package_python_name(framework)) == framework;
    }
    return false;
}

void guard_install(const struct target *target, const struct fix *fix, struct order *order)
{
    for (size_t index = 0; target->takes_wheels && index < order->wanted.count; index++)
        keep_dependents(target, fix, order, index);
    list_each (step, &fix->steps)
        if (step->removed.count == 1)
            keep_shared(target, order, step->place);
    if ((order->flags & (ORDER_ALONE | ORDER_OFF_PYPI)) || target->folder || !target->environment)
        return;
    list_each (framework, &target->trace->frameworks) {
        struct package *package = trace_package(target->trace, framework->package);
        if (package && !any_of(held, order->held, held == package) &&
            text_equal(framework->environment, target->environment->prefix) &&
            !is_changed(fix, order, package) && may_move(target, order, package))
            list_push(&order->held, package);
    }
}

void guard_removal(const struct target *target, const struct package *package, bool is_replaced)
{
    if (!package_is_published(package) && !package->editable && !is_replaced)
        script_refuse(target->script, "No index has that build, so keep a copy of it first.");
    const struct need *need =
        first_of(each, needs_on(target->trace, package),
                 !each->is_constraint &&
                     !(is_replaced && package_is_framework(target->trace, each->declarer)));
    if (!need || graph_copies(package->seen_from, package_python_name(package)).count > 1)
        return;
    if (!is_replaced)
        script_refuse(target->script, "But %s requires it.", need->declarer->name);
    else if (target->project)
        script_note(target->script,
                    "%s requires %s, so the next sync brings it back unless %s overrides that.",
                    need->declarer->name, package->name, target->project->manifest);
}
