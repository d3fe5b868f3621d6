/* Two packages do not work together: which one moves, and where to. */
#include "fix/step.h"
#include "trace/torch.h"

/* Beside torch's companions, by their name on PyPI. */
#define ON_CONDA_FORGE "xformers flash-attn detectron2 pytorch3d mmcv"
/* PyPI has only their source, which is compiled against the torch that is installed. */
#define SOURCE_ONLY                                                                     \
    "flash-attn causal-conv1d mamba-ssm mmcv torch-scatter torch-sparse torch-cluster " \
    "torch-spline-conv transformer-engine-torch"

struct misfit {
    const struct package *package, *base;
    const char *name;
    const struct framework *torch; /* when that is the base */
    const struct need *need;       /* on the base, when it is unmet */
    const char *range;             /* of the base, that the package works with; NULL when unknown */
};

static const struct need *unmet_between(const struct fix *fix, const struct package *package,
                                        const struct package *other)
{
    const struct need *need = need_between(fix->trace, package, other);
    return need && need_is_unmet(need) ? need : NULL;
}

/* Has the resolver look for another release of the package, while the base stays. */
static void order_other_release(struct fix *fix, const struct misfit *misfit)
{
    const struct package *package = misfit->package, *base = misfit->base;
    if (!package_is_published(package) || !package->version)
        return;
    bool upwards = !misfit->range || !range_is_above(misfit->range, base->version);
    const char *wanted =
        text_format("%s%s", package->name, range_beyond(package->version, upwards));
    struct fix_step *step = fix_require(fix, package, wanted, wanted);
    if (package->installer != INSTALLER_CONDA || package_is_conda_record(base))
        list_push(&step->order.held, (struct package *)base);
    if (misfit->torch || package->has_binaries)
        list_push(&step->order.binaries, package->name);
    step->words = text_format("Install a release of %s for %s %s.", package->name, base->name,
                              pep440_public(text_or(base->version, "")));
}

static void order_for_condas_torch(struct fix *fix, const struct misfit *misfit)
{
    const struct package *package = misfit->package;
    const char *usual = torch_companion(misfit->name, misfit->torch->version);
    bool is_condas = package->installer == INSTALLER_CONDA;
    if (!usual && !is_condas && !text_matches_any(misfit->name, ON_CONDA_FORGE))
        return;
    if (!is_condas)
        fix_remove(fix, package);
    /* conda still counts the copy that pip overwrote as installed. */
    const struct package *replaced = trace_package(fix->trace, package->installed_over);
    if (replaced && !unmet_between(fix, replaced, misfit->base)) {
        fix_restore(fix, replaced);
        return;
    }
    const char *cuda = misfit->torch->built_for_cuda, *flavor = torch_flavor_name(cuda);
    const char *builds = text_equal(misfit->base->channel, "pytorch") ? text_format("*%s", flavor)
                         : cuda ? text_format("cuda*%s*", text_after(flavor, "cu"))
                                : "cpu*";
    const char *name = is_condas ? package->name : misfit->name;
    fix_require(fix, misfit->base, NULL,
                usual ? text_format("%s=%s.*=%s", name, version_truncate(usual, 2), builds)
                      : text_format("%s%s", name, range_near(package->version)));
}

static void order_for_wheel_torch(struct fix *fix, const struct misfit *misfit)
{
    const struct package *package = misfit->package, *base = misfit->base;
    const char *release = pep440_public(base->version);
    const char *pypi_flavor = torch_flavor_name(torch_pypi_cuda(release, fix->trace->run.machine));
    const char *flavor = wheel_flavor(base) ?: torch_flavor_name(misfit->torch->built_for_cuda);
    bool is_on_pypi =
        torch_release_of(release) ? text_equal(flavor, pypi_flavor) : !wheel_flavor(base);
    bool is_condas = package->installer == INSTALLER_CONDA;
    /* Nightly and home-made builds have no match on an index. */
    bool is_released = package_is_published(base) && release && !text_matches(release, "*[a-z]*");
    const char *usual = is_released ? torch_companion(misfit->name, release) : NULL;
    if (usual) {
        if (is_condas)
            fix_remove(fix, package);
        /* The new copy must go where the old one is, or the old one could still come first. */
        const char *wanted = text_format("%s==%s", misfit->name, usual);
        fix_require(fix, is_condas ? base : package, wanted, NULL)->order =
            (struct order){.flags = ORDER_AGAIN | ORDER_ALONE | (is_on_pypi ? 0 : ORDER_OFF_PYPI),
                           .flavor = flavor};
    } else if (text_matches_any(misfit->name, SOURCE_ONLY) && !misfit->need &&
               !package->source_url) {
        struct fix_step *step = fix_require(fix, package, wheel_pin(package), NULL);
        step->order.flags = ORDER_AGAIN | ORDER_ALONE | ORDER_COMPILE;
        step->note = "This builds it again, which can need nvcc and an hour.";
    } else if (is_released && is_on_pypi && !is_condas &&
               (misfit->need || torch_is_companion(misfit->name))) {
        /* Only where releases name their torch can the resolver find the one for this torch. */
        order_other_release(fix, misfit);
    }
}

/* False when no release of it is known to be had. */
static bool move_package(struct fix *fix, const struct misfit *misfit)
{
    size_t before = fix->steps.count;
    if (misfit->package->editable)
        return false;
    if (!misfit->torch)
        order_other_release(fix, misfit);
    else if (misfit->base->installer == INSTALLER_CONDA)
        order_for_condas_torch(fix, misfit);
    else
        order_for_wheel_torch(fix, misfit);
    return fix->steps.count > before;
}

static void move_base(struct fix *fix, const struct misfit *misfit)
{
    const char *wanted = text_format("%s%s", misfit->base->name, misfit->range);
    if (misfit->torch)
        fix_move_torch(fix, misfit->torch, misfit->range, misfit->package);
    else
        fix_require(fix, misfit->base, wanted, wanted);
}

/* Nothing counts on the base as it is. A framework is gigabytes and often a choice, so it must also
 * have left more behind than one package, or than the companions that are cheap to bring along. */
static bool base_moved_alone(const struct fix *fix, const struct misfit *misfit)
{
    size_t left_behind = 0, others = 0;
    need_list needs = needs_on(fix->trace, misfit->base);
    list_each (need, &needs) {
        bool agrees = ranges_meet(misfit->range, need->versions);
        bool is_companion = torch_is_companion(package_python_name(need->declarer));
        if (need->state == NEED_MET && !agrees && !is_companion &&
            !unmet_between(fix, misfit->package, need->declarer))
            return false;
        left_behind += need_is_unmet(need) && agrees;
        others += need_is_unmet(need) && agrees && !is_companion;
    }
    return !package_is_framework(fix->trace, misfit->base) ||
           (others && (left_behind > 1 || needs_unmet(fix->trace, misfit->package).count > 1));
}

/* Either all of them move, or the base goes to where all of them work. */
static void plan(const struct trace *trace, struct fix_step *step)
{
    struct fix *ahead = NEW_WITH(struct fix, .trace = trace), *back = NEW_COPY(struct fix, ahead);
    struct misfit all = *step->misfits.items[0];
    bool all_move = true;
    list_each (misfit, &step->misfits) {
        bool moves = move_package(ahead, misfit);
        all_move &= moves;
        if (!moves)
            fix_advise(ahead, "%s needs a build for %s %s.", misfit->name, all.base->name,
                       pep440_public(text_or(all.base->version, "as it is")));
        if (torch_is_companion(package_python_name(all.package)))
            all.package = misfit->package;
    }
    string_list ranges = texts_of(misfit, step->misfits, misfit->range);
    all.range = text_join(&ranges, ",");
    if (ranges.count && ranges_meet(all.range, "") && package_is_published(all.base))
        move_base(back, &all);
    bool goes_back = back->steps.count && (!all_move || base_moved_alone(back, &all));
    step->first = goes_back ? back : ahead;
    step->second = goes_back ? ahead : back;
    step->first_may_fail =
        !goes_back && any_of(misfit, step->misfits, !torch_is_companion(misfit->name));
}

void fix_fit(struct fix *fix, const struct package *package, const struct package *base,
             const char *built_for)
{
    const struct framework *torch =
        last_of(each, fix->trace->frameworks,
                text_equal(each->package, base->record) && text_equal(each->name, "torch"));
    const struct need *need = unmet_between(fix, package, base);
    const char *range = text_or(built_for, maybe(need, versions));
    range = text_matches(range, "[0-9]*") ? text_format("==%s", range) : range;
    range = range && pep440_allows(range, base->version) == FIT_NO ? range : NULL;
    struct fix_step *step = list_last(&fix->steps);
    if (!step || step->kind != STEP_EITHER || step->place != base)
        step = step_add(fix, (struct fix_step){STEP_EITHER, .place = base});
    list_push(&step->misfits, NEW_WITH(struct misfit, package, base, package_python_name(package),
                                       torch, need, range));
    plan(fix->trace, step);
}

static const char *rebuild_advice(const struct extension *extension, const struct package *package,
                                  const struct framework *torch)
{
    const char *base =
        text_format("torch %s (%s)", text_or(version_truncate(torch->version, 3), ""),
                    torch->built_for_rocm ? "ROCm" : torch_flavor_name(torch->built_for_cuda));
    if (text_contains(extension->location, "/torch_extensions/"))
        return text_format("Delete %s, so that it is compiled afresh.",
                           escape_for_shell(path_parent(extension->location)));
    if (!package || package->editable || text_matches_any(package->source_url, "file:* git+*"))
        return text_format("Delete its build folder, then compile %s again with this Python, "
                           "against %s.",
                           extension->name, base);
    return text_format("Install a build of %s for %s, or compile its source here with "
                       "--no-build-isolation.",
                       package->name, base);
}

void fix_extension(struct fix *fix, const struct extension *extension, const char *built_for)
{
    const struct framework *torch = trace_framework_at(fix->trace, extension->torch);
    const struct package *package = trace_package(fix->trace, extension->package);
    const struct package *base = trace_package(fix->trace, torch->package);
    /* Only torch's companions have builds for the CPU, so here it is torch that is wrong. */
    if (package && base && torch->cpu_only && extension->has_gpu_code &&
        !torch_is_companion(package_python_name(package))) {
        struct framework for_gpu = *torch;
        for_gpu.cpu_only = false;
        const char *same = text_format("==%s", text_or(version_truncate(torch->version, 3), "0"));
        fix_move_torch(fix, &for_gpu, maybe(unmet_between(fix, package, base), versions) ?: same,
                       package);
        return;
    }
    if (package && base)
        fix_fit(fix, package, base, built_for);
    fix->otherwise = rebuild_advice(extension, package, torch);
}
