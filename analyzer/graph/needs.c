#include "graph/needs.h"

#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/requirements/conda_spec.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"

static enum fit versions_allow(const struct need *need, const char *versions, const char *version)
{
    if (package_is_conda_record(need->declarer))
        return conda_versions_allow(versions, pep440_public(version));
    return pep440_allows(versions, version);
}

bool need_allows(const struct need *need, const char *version)
{
    return versions_allow(need, need->versions, version) != FIT_NO;
}

const char *need_pin(const struct need *need)
{
    const char *version = need->versions + strspn(need->versions, "=");
    if (!isdigit((unsigned char)*version) || strpbrk(version, ",|"))
        return NULL;
    return text_or(text_before(version, ".*"), version);
}

static enum need_state direction_of(const struct need *need, const char *version)
{
    string_list clauses = text_words(need->versions, ",|");
    list_each (clause, &clauses) {
        if (*clause == '!' || versions_allow(need, clause, version) != FIT_NO)
            continue;
        if (*clause == '<' || *clause == '>')
            return *clause == '<' ? NEED_TOO_NEW : NEED_TOO_OLD;
        const char *bound = pep440_public(clause + strspn(clause, "=~"));
        int order = conda_version_compare(version, text_slice(bound, strcspn(bound, "*")));
        return order < 0 ? NEED_TOO_OLD : order > 0 ? NEED_TOO_NEW : NEED_EXCLUDED;
    }
    return NEED_EXCLUDED;
}

static enum need_state state_of(const struct need *need)
{
    const struct package *installed = need->installed;
    if (!installed && need->is_constraint)
        return NEED_MET;
    /* Of another conda environment, only the Python packages are seen. */
    const struct environment *environment = need->declarer->seen_from;
    if (!installed)
        return environment && graph_is_whole(environment) &&
                       (!package_is_conda_record(need->declarer) ||
                        text_equal(need->declarer->root, environment->prefix))
                   ? NEED_ABSENT
                   : NEED_UNKNOWN;
    /* conda's pytorch 2.4.1 calls itself 2.4.1.post100, and some call themselves 0.0.0. */
    enum fit fit = versions_allow(need, need->versions, installed->version);
    list_each (alias, &installed->aliases)
        if (text_equal(package_name_normalize(alias->name), need->name))
            fit = fit_either(fit, versions_allow(need, need->versions, alias->version));
    if (fit == FIT_NO)
        return direction_of(need, installed->version);
    if (need->build && installed->build && *need->build != '^' &&
        !text_matches(installed->build, need->build))
        return NEED_EXCLUDED;
    return fit == FIT_YES ? NEED_MET : NEED_UNKNOWN;
}

/* A wheel that Python finds before conda's package, or in its place, is what the declarer gets. */
static const struct package *conda_provider(const struct package *declarer, const char *name)
{
    package_list copies = graph_copies(declarer->seen_from, name);
    list_each (copy, &copies)
        if (text_equal(copy->root, declarer->root) && text_equal(copy->name, name))
            return copy->aliases.count
                       ? graph_package(declarer->seen_from, package_python_name(copy))
                       : copy;
    const struct package *other = graph_package(declarer->seen_from, name);
    return package_is_conda_record(other) ? NULL : other;
}

static const char *conda_word(struct conda_spec spec)
{
    const char *relation = !*spec.versions || strchr("<>=!~", *spec.versions) ? "" : "=";
    return text_format("%s%s%s%s%s", spec.name, relation, spec.versions, spec.build ? "=" : "",
                       text_or(spec.build, ""));
}

static void add_conda_need(need_list *needs, const struct package *declarer, const char *text,
                           bool is_constraint)
{
    struct conda_spec spec = conda_spec_parse(text);
    /* __glibc and __cuda stand for the machine. Brackets hold conditions. */
    if (text_starts_with(spec.name, "__") || strchr(text, '['))
        return;
    struct need *need = NEW(struct need);
    *need = (struct need){
        .declarer = declarer,
        .name = spec.name,
        .versions = spec.versions,
        .build = spec.build,
        .word = conda_word(spec),
        .is_constraint = is_constraint,
        .installed = conda_provider(declarer, spec.name),
    };
    need->state = state_of(need);
    list_push(needs, need);
}

static bool applies(const struct trace *trace, const struct package *declarer, const char *marker,
                    const char *extra)
{
    const struct environment *environment = declarer->seen_from;
    struct marker_facts facts = {environment ? environment->python_version : NULL,
                                 trace->run.machine, trace->run.kernel, extra};
    return pep508_marker_holds(marker, &facts) == FIT_YES;
}

static void add_python_need(need_list *needs, const struct trace *trace,
                            const struct package *declarer, const char *text)
{
    struct pep508 parsed = pep508_parse(text);
    const char *extra = pep508_marker_extra(parsed.marker);
    if (!parsed.name || !applies(trace, declarer, parsed.marker, extra))
        return;
    const char *extras =
        parsed.extras.count ? text_format("[%s]", text_join(&parsed.extras, ",")) : "";
    struct need *need = NEW(struct need);
    *need = (struct need){
        .declarer = declarer,
        .name = parsed.name,
        .versions = parsed.specifiers,
        .word = text_format("%s%s%s%s", parsed.name, extras, parsed.url ? " @ " : "",
                            text_or(parsed.url, parsed.specifiers)),
        .extra = extra,
        .extras = parsed.extras,
        .installed = graph_package(declarer->seen_from, parsed.name),
    };
    need->state = state_of(need);
    list_push(needs, need);
}

static need_list own_needs(const struct trace *trace, const struct package *package)
{
    need_list needs = {0};
    list_each (text, &package->requirements) {
        if (package_is_conda_record(package))
            add_conda_need(&needs, package, text, false);
        else
            add_python_need(&needs, trace, package, text);
    }
    list_each (text, &package->constraints)
        add_conda_need(&needs, package, text, true);
    return needs;
}

need_list needs_optional(const struct trace *trace, const struct package *package)
{
    need_list needs = {0};
    if (package)
        list_each (text, &package->optional_requirements)
            add_python_need(&needs, trace, package, text);
    return needs;
}

/* Every need of one environment, worked out once: rules ask about each of its packages. */
struct need_index {
    struct map by_declarer, by_installed; /* by record */
};

static need_list *list_under(struct map *index, const struct package *package)
{
    if (!map_has(index, package->record))
        map_put(index, package->record, NEW(need_list));
    return map_get(index, package->record);
}

static need_list all_needs(const struct trace *trace, const struct environment *environment)
{
    need_list needs = {0};
    list_each (package, &environment->packages) {
        if (package->seen_from != environment || package->removed)
            continue;
        need_list own = own_needs(trace, package);
        list_each (need, &own)
            list_push(&needs, need);
    }
    struct map asked = {0};
    list_each (need, &needs) {
        list_each (extra, &need->extras) {
            if (!need->installed || !map_add(&asked, text_format("%s[%s]", need->name, extra)))
                continue;
            need_list optional = needs_optional(trace, need->installed);
            list_each (implied, &optional)
                if (text_equal(implied->extra, extra))
                    list_push(&needs, implied);
        }
    }
    return needs;
}

static struct need_index *index_of(const struct trace *trace, const struct environment *environment)
{
    struct environment *cache = trace_environment(trace, environment->prefix);
    if (cache->needs)
        return cache->needs;
    cache->needs = NEW(struct need_index);
    need_list needs = all_needs(trace, environment);
    list_each (need, &needs) {
        list_push(list_under(&cache->needs->by_declarer, need->declarer), need);
        if (need->installed && need->installed != need->declarer)
            list_push(list_under(&cache->needs->by_installed, need->installed), need);
    }
    return cache->needs;
}

/* A caller that adds to its copy gets new room. */
static need_list copy_of(const need_list *needs)
{
    return needs ? (need_list){needs->items, needs->count, needs->count} : (need_list){0};
}

need_list needs_of(const struct trace *trace, const struct package *package)
{
    if (!package || !package->seen_from)
        return package ? own_needs(trace, package) : (need_list){0};
    return copy_of(map_get(&index_of(trace, package->seen_from)->by_declarer, package->record));
}

need_list needs_on(const struct trace *trace, const struct package *package)
{
    if (!package || !package->seen_from)
        return (need_list){0};
    return copy_of(map_get(&index_of(trace, package->seen_from)->by_installed, package->record));
}

need_list needs_unmet(const struct trace *trace, const struct package *package)
{
    need_list needs = needs_of(trace, package), unmet = {0};
    list_each (need, &needs)
        if (need_is_unmet(need))
            list_push(&unmet, need);
    return unmet;
}

const struct need *need_between(const struct trace *trace, const struct package *package,
                                const struct package *other)
{
    const struct need *found = NULL;
    need_list needs = needs_of(trace, other ? package : NULL);
    list_each (need, &needs) {
        bool is_named = text_equal(need->name, other->name) ||
                        text_equal(need->name, package_python_name(other));
        if ((is_named || need->installed == other) &&
            (!found || (need_is_unmet(need) && !need_is_unmet(found)) || !*found->versions))
            found = need;
    }
    return found;
}

need_list needs_optional_unmet(const struct trace *trace, const struct package *package)
{
    need_list own = needs_of(trace, package), optional = needs_optional(trace, package),
              unmet = {0};
    struct map settled = {0};
    list_each (need, &own)
        map_add(&settled, need->name);
    list_each (need, &optional)
        if (!need_is_unmet(need))
            map_add(&settled, need->name);
    list_each (need, &optional)
        if (map_add(&settled, need->name))
            list_push(&unmet, need);
    return unmet;
}

/* 1 when the first range begins later, -1 when the second does, and else 0. */
static int compare_floors(const char *left, const char *right)
{
    const char *first = text_after(left, ">="), *second = text_after(right, ">=");
    return first && second ? version_compare(first, second) : 0;
}

bool package_looks_newer(const struct trace *trace, const struct package *package,
                         const struct package *other)
{
    int votes = 2 * compare_floors(package->requires_python, other->requires_python);
    if (package->metadata_version && other->metadata_version)
        votes += 2 * version_compare(package->metadata_version, other->metadata_version);
    need_list ours = needs_of(trace, package), theirs = needs_of(trace, other);
    list_each (need, &ours)
        list_each (same, &theirs)
            if (text_equal(need->name, same->name))
                votes += compare_floors(need->versions, same->versions);
    return votes > 0;
}
