/* The steps that install and remove packages. */
#include "fix/step.h"
#include "knowledge/frameworks.h"

void fix_add_advice(struct fix *fix, const char *sentence)
{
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
    const char *name = package_python_name(package);
    const struct package_alias *own =
        last_of(alias, package->aliases, text_equal(package_name_normalize(alias->name), name));
    const char *version = own ? own->version : package->version;
    return version ? text_format("%s==%s", name, pep440_public(version)) : name;
}

const char *wheel_flavor(const struct package *package)
{
    const char *local = text_after(maybe(package, version), "+");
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

bool package_is_framework(const struct trace *trace, const struct package *package)
{
    return any_of(framework, trace->frameworks, text_equal(framework->package, package->record));
}

struct fix_step *step_add(struct fix *fix, struct fix_step step)
{
    list_push(&fix->steps, NEW_COPY(struct fix_step, &step));
    return fix->steps.items[fix->steps.count - 1];
}

struct fix_step *step_remove(struct fix *fix, package_list packages)
{
    const struct package *first = list_first(&packages);
    if (!first)
        return NULL;
    const char *words =
        text_format("Remove %s from %s.", first->name, text_or(first->root, "where it is"));
    return step_add(fix,
                    (struct fix_step){STEP_REMOVE, first, .words = words, .removed = packages});
}

void fix_remove(struct fix *fix, const struct package *package)
{
    package_list packages = {0};
    list_push(&packages, (struct package *)package);
    step_remove(fix, packages);
}

struct fix_step *fix_require(struct fix *fix, const struct package *beside, const char *pypi,
                             const char *conda)
{
    return step_add(fix, (struct fix_step){STEP_INSTALL, beside, .pypi = text_words(pypi, " "),
                                           .conda = text_words(conda, " ")});
}

void fix_require_apart(struct fix *fix, const char *requirements, const char *folder)
{
    step_add(fix,
             (struct fix_step){STEP_INSTALL, .folder = folder,
                               .pypi = text_words(requirements, " "), .order.flags = ORDER_ALONE});
}

static void add_need(struct fix_step *step, const struct need *need)
{
    bool is_condas = package_is_conda_record(need->declarer);
    strings_push_unique(is_condas ? &step->conda : &step->pypi, need->word);
    if (!is_condas && package_is_conda_record(need->installed))
        strings_push_unique(&step->conda,
                            text_format("%s%s", need->installed->name, need->versions));
}

void fix_require_declared(struct fix *fix, const struct need *need)
{
    /* pip would write over conda's copy, and conda would not know. */
    struct fix_step *step = fix_require(
        fix, package_is_conda_record(need->installed) ? need->installed : need->declarer, NULL,
        NULL);
    add_need(step, need);
    if (need->state != NEED_ABSENT)
        return;
    step->completes_place = !need->extra;
    need_list unmet = needs_unmet(fix->trace, need->declarer);
    list_each (other, &unmet) {
        step->completes_place &= other->state == NEED_ABSENT && !other->extra;
        if (other->state == NEED_ABSENT)
            add_need(step, other);
    }
}

void fix_raise(struct fix *fix, const struct package *package, const char *minimum)
{
    const char *lowest = text_or(minimum, package->version), *wanted = NULL;
    if (version_part(lowest, 0) >= 0)
        wanted = text_format("%s>%s%s,<%ld", package->name, minimum ? "=" : "",
                             pep440_public(lowest), version_part(lowest, 0) + 1);
    struct fix_step *step = fix_require(fix, package, wanted, wanted);
    list_push(&step->system, package->name);
    /* NVIDIA's wheels would bring the newest of each other along. */
    step->order.flags = text_starts_with(package_python_name(package), "nvidia-") ? ORDER_ALONE : 0;
    step->words = minimum ? text_format("Install %s %s or later.", package->name, minimum)
                          : text_format("Install a newer %s.", package->name);
}

void fix_restore(struct fix *fix, const struct package *package)
{
    struct fix_step *step = fix_require(fix, package, NULL, NULL);
    step->order.flags = ORDER_ALONE | ORDER_AGAIN | ORDER_SAME;
    step->words = package ? text_format("Install %s again, from %s.", package->name,
                                        text_or(package->source_url, "where it came"))
                          : "Restore the file from wherever it came.";
    strings_push_unique(&step->system, maybe(package, name));
    if (!package_is_published(package))
        return;
    list_push(&step->conda, conda_pin(package));
    list_push(&step->pypi, package->version ? text_format("%s==%s", package->name, package->version)
                                            : package->name);
    step->order.flavor = wheel_flavor(package);
    step->order.flags |= step->order.flavor ? ORDER_OFF_PYPI : 0;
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
        fix_require(fix, package, requirement, NULL);
}

void fix_cuda_wheel(struct fix *fix, const struct framework *framework)
{
    const struct framework_kind *kind = framework_kind_named(framework->name);
    const struct package *package = trace_package(fix->trace, framework->package);
    if (!kind || !kind->cuda_wheel)
        return;
    const char *wanted = framework->version
                             ? text_format("%s==%s", kind->cuda_wheel, framework->version)
                             : kind->cuda_wheel;
    fix->otherwise = text_format("Install its CUDA build, which on PyPI is %s.", kind->cuda_wheel);
    if (package_is_wheel(package) &&
        text_matches_any(package_python_name(package), kind->rival_wheels))
        fix_swap(fix, package, wanted);
    else if (package_is_wheel(package))
        fix_require(fix, package, wanted, NULL);
}
