#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/step.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"

void fix_advise(struct fix *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = text_vformat(format, arguments);
    va_end(arguments);
    if (!text_contains(fix->advice, sentence))
        fix->advice = fix->advice ? text_format("%s %s", fix->advice, sentence) : sentence;
}

const char *conda_pin(const struct package *package)
{
    if (!package->version)
        return package->name;
    return package->build ? text_format("%s=%s=%s", package->name, package->version, package->build)
                          : text_format("%s==%s", package->name, package->version);
}

const char *wheel_pin(const struct package *package)
{
    const char *name = package_python_name(package), *version = package->version;
    list_each (alias, &package->aliases)
        if (text_equal(package_name_normalize(alias->name), name))
            version = alias->version;
    return version ? text_format("%s==%s", name, pep440_public(version)) : name;
}

const char *wheel_flavor(const struct package *package)
{
    const char *local = package ? text_after(package->version, "+") : NULL;
    return text_matches_any(local, "cpu cu[0-9][0-9][0-9] rocm*") ? local : NULL;
}

bool package_is_published(const struct package *package)
{
    if (!package || package->installer == INSTALLER_CONDA)
        return package != NULL;
    /* Indexes keep a nightly build for a few weeks. */
    return !package->source_url && !package->editable && !text_contains(package->version, ".dev") &&
           (!text_contains(package->version, "+") || wheel_flavor(package));
}

struct fix_step *step_install(struct fix *fix, const struct package *place,
                              struct fix_request request, unsigned flags)
{
    struct fix_step *step = NEW(struct fix_step);
    *step = (struct fix_step){.kind = STEP_INSTALL,
                              .place = place,
                              .pypi = text_words(request.pypi, " "),
                              .conda = text_words(request.conda, " "),
                              .system = text_words(request.system, " "),
                              .order.flags = flags};
    list_push(&fix->steps, step);
    return step;
}

struct fix_step *step_remove(struct fix *fix, package_list packages)
{
    struct fix_step *step = NEW(struct fix_step);
    *step = (struct fix_step){.kind = STEP_REMOVE, .place = packages.items[0], .removed = packages};
    step->words = text_format("Remove %s from %s.", step->place->name,
                              text_or(step->place->root, "where it is"));
    list_push(&fix->steps, step);
    return step;
}

void fix_require(struct fix *fix, const struct package *beside, struct fix_request request)
{
    step_install(fix, beside, request, 0);
}

void fix_require_apart(struct fix *fix, const char *requirements, const char *folder)
{
    step_install(fix, NULL, (struct fix_request){.pypi = requirements}, ORDER_ALONE)->folder =
        folder;
}

static void add_need(struct fix_step *step, const struct need *need)
{
    bool is_condas = package_is_conda_record(need->declarer);
    if (!is_condas)
        strings_push_unique(&step->pypi, need->word);
    if (is_condas || package_is_conda_record(need->installed))
        strings_push_unique(&step->conda,
                            is_condas ? need->word
                                      : text_format("%s%s", need->installed->name, need->versions));
}

void fix_require_declared(const struct trace *trace, struct fix *fix, const struct need *need)
{
    /* pip would write over conda's copy, and conda would not know. */
    const struct package *place =
        package_is_conda_record(need->installed) ? need->installed : need->declarer;
    struct fix_step *step = step_install(fix, place, (struct fix_request){0}, 0);
    add_need(step, need);
    if (need->state != NEED_ABSENT)
        return;
    need_list unmet = needs_unmet(trace, need->declarer);
    step->completes_place = true;
    list_each (other, &unmet) {
        step->completes_place &= other->state == NEED_ABSENT && !other->extra;
        if (other->state == NEED_ABSENT)
            add_need(step, other);
    }
    step->completes_place &= !need->extra;
}

void fix_raise(struct fix *fix, const struct package *package, const char *minimum)
{
    const char *lowest = text_or(minimum, package->version), *wanted = NULL;
    if (version_part(lowest, 0) >= 0)
        wanted = text_format("%s>%s%s,<%ld", package->name, minimum ? "=" : "",
                             pep440_public(lowest), version_part(lowest, 0) + 1);
    /* NVIDIA's wheels would bring the newest of each other along. */
    unsigned flags = text_starts_with(package_python_name(package), "nvidia-") ? ORDER_ALONE : 0;
    step_install(fix, package, (struct fix_request){wanted, wanted, package->name}, flags)->words =
        minimum ? text_format("Install %s %s or later.", package->name, minimum)
                : text_format("Install a newer %s.", package->name);
}

void fix_restore(struct fix *fix, const struct package *package)
{
    struct fix_step *step =
        step_install(fix, package, (struct fix_request){0}, ORDER_ALONE | ORDER_AGAIN | ORDER_SAME);
    if (!package) {
        step->words = "Restore the file from wherever it came.";
        return;
    }
    list_push(&step->system, package->name);
    step->words = text_format("Install %s again, from %s.", package->name,
                              text_or(package->source_url, "where it came"));
    if (!package_is_published(package))
        return;
    list_push(&step->conda, conda_pin(package));
    list_push(&step->pypi, package->version ? text_format("%s==%s", package->name, package->version)
                                            : package->name);
    step->order.flavor = wheel_flavor(package);
    step->order.flags |= step->order.flavor ? ORDER_OFF_PYPI : 0;
}

void fix_remove(struct fix *fix, const struct package *package)
{
    package_list packages = {0};
    list_push(&packages, (struct package *)package);
    step_remove(fix, packages);
}

void fix_swap(struct fix *fix, const struct package *package, const char *requirement)
{
    struct pep508 wanted = pep508_parse(requirement);
    const struct package *sibling = graph_package(package->seen_from, wanted.name);
    if (sibling != package)
        fix_remove(fix, package);
    if (sibling && sibling != package)
        fix_restore(fix, sibling);
    if (!sibling || sibling == package || wanted.extras.count)
        fix_require(fix, package, (struct fix_request){.pypi = requirement});
}
