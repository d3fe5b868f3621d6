#include "fix/guard.h"

#include "base/text.h"
#include "fix/ranges.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"

bool package_is_framework(const struct trace *trace, const struct package *package)
{
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->package, package->record))
            return true;
    return false;
}

static bool is_wanted(const struct order *order, const struct package *package)
{
    list_each (word, &order->wanted) {
        const char *name = pep508_parse(word).name;
        if (text_equal(name, package_python_name(package)) ||
            text_equal(name, package_name_normalize(package->name)))
            return true;
    }
    return false;
}

static bool is_removed(const struct fix *fix, const struct package *package)
{
    list_each (step, &fix->steps)
        list_each (removed, &step->removed)
            if (removed == package)
                return true;
    return false;
}

/* The resolver moves it anyway, for a package that the order names. */
static bool is_moved_by_another(const struct target *target, const struct order *order,
                                const struct package *package)
{
    need_list needs = needs_on(target->trace, package);
    list_each (need, &needs)
        if (need_is_unmet(need) && is_wanted(order, need->declarer))
            return true;
    return false;
}

static bool follow(struct script *script, const struct target *target, struct order *order,
                   const struct need *need, bool upwards)
{
    const struct package *declarer = need->declarer;
    bool is_alone = order->flags & ORDER_ALONE;
    if (is_alone ? needs_unmet(target->trace, declarer).count > 0
                 : is_moved_by_another(target, order, declarer))
        return true;
    if (is_alone || !package_is_published(declarer) || !declarer->version ||
        package_is_framework(target->trace, declarer)) {
        script->obstacle = text_format("That would break %s, which requires %s: change both, or "
                                       "use a separate environment.",
                                       declarer->name, need->word);
        return false;
    }
    const char *name = package_python_name(declarer);
    list_push(&order->wanted, text_format("%s%s", name, range_beyond(declarer->version, upwards)));
    if (declarer->has_binaries)
        list_push(&order->binaries, name);
    strings_push_unique(&script->notes, text_format("%s must move with %s.", name, need->name));
    return true;
}

static bool has_ceiling(const char *range)
{
    return text_matches_any(range, "*<* *[=~]=*");
}

/* The limits that packages outside the order set on one of the `mover`'s dependencies. */
static string_list limits_on(const struct target *target, const struct order *order,
                             const struct package *mover, const struct package *shared)
{
    string_list limits = {0};
    need_list needs = needs_on(target->trace, shared);
    list_each (need, &needs) {
        if (need->state != NEED_MET || need->declarer == mover ||
            is_wanted(order, need->declarer) ||
            need_between(target->trace, mover, need->declarer) ||
            package_is_conda_record(need->declarer))
            continue;
        if (has_ceiling(need->versions))
            strings_push_unique(&limits, need->versions);
        /* What is compiled for NumPy 1 seldom says so. */
        else if (need->declarer->has_binaries && text_equal(need->name, "numpy") &&
                 text_starts_with(shared->version, "1."))
            strings_push_unique(&limits, "<2");
    }
    return limits;
}

/* Another release of a package may want later releases of what it shares with others. */
static void keep_shared(const struct target *target, struct order *order,
                        const struct package *mover)
{
    need_list needs = needs_of(target->trace, mover);
    list_each (need, &needs) {
        if (!need->installed || is_wanted(order, need->installed) ||
            package_is_framework(target->trace, need->installed) ||
            (!*need->versions && !text_equal(need->name, "numpy")))
            continue;
        string_list limits = limits_on(target, order, mover, need->installed);
        if (limits.count && !need_is_unmet(need))
            list_push(&order->wanted, text_format("%s%s", need->name, text_join(&limits, ",")));
    }
}

static bool sees_only_the_order(const struct target *target, const struct order *order)
{
    return target->takes_wheels && !target->project &&
           !(order->flags & (ORDER_ALONE | ORDER_OFF_PYPI));
}

/* pip and uv look only at the packages that they are asked for, and break the rest. */
static bool keep_dependents(struct script *script, const struct target *target,
                            const struct fix *fix, struct order *order, size_t index)
{
    struct pep508 wanted = pep508_parse(order->wanted.items[index]);
    const struct package *installed = graph_package(target->environment, wanted.name);
    if (!installed || pep440_allows(wanted.specifiers, installed->version) != FIT_NO)
        return true;
    const char *range = wanted.specifiers;
    bool upwards = range_is_above(range, installed->version);
    need_list needs = needs_on(target->trace, installed);
    list_each (need, &needs) {
        if (need->state != NEED_MET || package_is_conda_record(need->declarer) ||
            is_wanted(order, need->declarer) || is_removed(fix, need->declarer))
            continue;
        if (!ranges_meet(range, need->versions)) {
            if (!follow(script, target, order, need, upwards))
                return false;
        } else if (upwards && has_ceiling(need->versions) && !text_starts_with(range, "==") &&
                   !text_contains(range, need->versions)) {
            range = text_format("%s,%s", range, need->versions);
            order->wanted.items[index] =
                text_format("%s,%s", order->wanted.items[index], need->versions);
        }
    }
    if (upwards && sees_only_the_order(target, order))
        keep_shared(target, order, installed);
    return true;
}

/* conda's solver may replace whatever a request does not name. */
static bool may_move(const struct target *target, const struct order *order,
                     const struct package *framework)
{
    if (target->conda_prefix)
        return package_is_conda_record(framework);
    list_each (word, &order->wanted) {
        const struct package *installed =
            graph_package(target->environment, pep508_parse(word).name);
        if (installed ? need_between(target->trace, installed, framework) != NULL
                      : !text_starts_with(word, "nvidia-"))
            return graph_package(target->environment, package_python_name(framework)) == framework;
    }
    return false;
}

static void hold_frameworks(const struct target *target, const struct fix *fix, struct order *order)
{
    list_each (framework, &target->trace->frameworks) {
        struct package *package = trace_package(target->trace, framework->package);
        bool is_held = false;
        list_each (held, &order->held)
            is_held |= held == package;
        if (package && !is_held && target->environment &&
            text_equal(framework->environment, target->environment->prefix) &&
            !is_wanted(order, package) && !is_removed(fix, package) &&
            may_move(target, order, package))
            list_push(&order->held, package);
    }
}

bool guard_install(struct script *script, const struct target *target, const struct fix *fix,
                   struct order *order)
{
    for (size_t index = 0; target->takes_wheels && index < order->wanted.count; index++)
        if (!keep_dependents(script, target, fix, order, index))
            return false;
    list_each (step, &fix->steps)
        if (step->removed.count == 1 && sees_only_the_order(target, order))
            keep_shared(target, order, step->place);
    if (!(order->flags & (ORDER_ALONE | ORDER_OFF_PYPI)) && !target->folder)
        hold_frameworks(target, fix, order);
    return true;
}

bool guard_removal(struct script *script, const struct target *target,
                   const struct package *package, bool is_replaced)
{
    if (!package_is_published(package) && !package->editable && !is_replaced) {
        script->obstacle = "No index has that build, so keep a copy of it first.";
        return false;
    }
    need_list needs = needs_on(target->trace, package);
    bool has_copy = graph_copies(package->seen_from, package_python_name(package)).count > 1;
    list_each (need, &needs) {
        if (need->is_constraint || has_copy ||
            (is_replaced && package_is_framework(target->trace, need->declarer)))
            continue;
        if (!is_replaced)
            script->obstacle = text_format("But %s requires it.", need->declarer->name);
        else if (target->project)
            strings_push_unique(
                &script->notes,
                text_format("%s requires %s, so the next sync brings it back unless "
                            "%s overrides that.",
                            need->declarer->name, package->name, target->project->manifest));
        return is_replaced;
    }
    return true;
}
