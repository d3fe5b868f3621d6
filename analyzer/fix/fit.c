/* Two packages do not work together: which one moves, and where to. */
#include "base/escape.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/guard.h"
#include "fix/ranges.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "formats/requirements/pep440.h"
#include "trace/torch.h"

/* Beside torch's companions, by their name on PyPI. */
#define ON_CONDA_FORGE "xformers flash-attn detectron2 pytorch3d mmcv"
/* PyPI has only their source, which is compiled against the torch that is installed. */
#define SOURCE_ONLY                                                                     \
    "flash-attn causal-conv1d mamba-ssm mmcv torch-scatter torch-sparse torch-cluster " \
    "torch-spline-conv transformer-engine-torch"

struct misfit {
    const struct trace *trace;
    const struct package *package, *base;
    const char *name;
    const struct framework *torch; /* when that is the base */
    const struct need *need;       /* on the base, when it is unmet */
    const char *range;             /* of the base, that the package works with; NULL when unknown */
};

/* Has the resolver look for another release of the package, while the base stays. */
static void order_other_release(const struct misfit *misfit, struct fix *fix)
{
    const struct package *package = misfit->package;
    if (!package_is_published(package) || !package->version)
        return;
    bool upwards = !misfit->range || !range_is_above(misfit->range, misfit->base->version);
    const char *wanted =
        text_format("%s%s", package->name, range_beyond(package->version, upwards));
    struct fix_step *step =
        step_install(fix, package, (struct fix_request){wanted, wanted, NULL}, 0);
    if (package->installer != INSTALLER_CONDA || package_is_conda_record(misfit->base))
        list_push(&step->order.held, (struct package *)misfit->base);
    if (misfit->torch || package->has_binaries)
        list_push(&step->order.binaries, package->name);
    step->words =
        text_format("Install a release of %s for %s %s.", package->name, misfit->base->name,
                    pep440_public(text_or(misfit->base->version, "")));
}

static void order_for_condas_torch(const struct misfit *misfit, struct fix *fix)
{
    const struct package *package = misfit->package;
    const char *usual = torch_companion(misfit->name, misfit->torch->version);
    bool is_condas = package->installer == INSTALLER_CONDA;
    if (!usual && !is_condas && !text_matches_any(misfit->name, ON_CONDA_FORGE))
        return;
    if (!is_condas)
        fix_remove(fix, package);
    /* conda still counts the copy that pip overwrote as installed. */
    const struct package *replaced = trace_package(misfit->trace, package->installed_over);
    const struct need *need = need_between(misfit->trace, replaced, misfit->base);
    if (replaced && !(need && need_is_unmet(need))) {
        fix_restore(fix, replaced);
        return;
    }
    const char *flavor = torch_flavor_name(misfit->torch->built_for_cuda);
    const char *builds = text_equal(misfit->base->channel, "pytorch") ? text_format("*%s", flavor)
                         : misfit->torch->built_for_cuda
                             ? text_format("cuda*%s*", text_after(flavor, "cu"))
                             : "cpu*";
    const char *name = is_condas ? package->name : misfit->name;
    const char *wanted = usual ? text_format("%s=%s.*=%s", name, version_truncate(usual, 2), builds)
                               : text_format("%s%s", name, range_near(package->version));
    fix_require(fix, misfit->base, (struct fix_request){.conda = wanted});
}

static void order_for_wheel_torch(const struct misfit *misfit, struct fix *fix)
{
    const struct package *package = misfit->package, *base = misfit->base;
    const char *release = pep440_public(base->version);
    const char *pypi_cuda = releases_pypi_cuda(misfit->trace, release);
    const char *flavor =
        text_or(wheel_flavor(base), torch_flavor_name(misfit->torch->built_for_cuda));
    bool is_on_pypi = !torch_release_of(release) ? !wheel_flavor(base)
                                                 : text_equal(flavor, torch_flavor_name(pypi_cuda));
    /* Nightly and home-made builds have no match on an index. */
    bool is_released = package_is_published(base) && release && !text_matches(release, "*[a-z]*");
    const char *usual = is_released ? torch_companion(misfit->name, release) : NULL;
    if (usual) {
        if (package->installer == INSTALLER_CONDA)
            fix_remove(fix, package);
        /* The new copy must go where the old one is, or the old one could still come first. */
        struct fix_request request = {.pypi = text_format("%s==%s", misfit->name, usual)};
        step_install(fix, package->installer == INSTALLER_CONDA ? base : package, request,
                     ORDER_AGAIN | ORDER_ALONE | (is_on_pypi ? 0 : ORDER_OFF_PYPI))
            ->order.flavor = flavor;
    } else if (text_matches_any(misfit->name, SOURCE_ONLY) && !misfit->need &&
               !package->source_url) {
        step_install(fix, package, (struct fix_request){.pypi = wheel_pin(package)},
                     ORDER_AGAIN | ORDER_ALONE | ORDER_COMPILE)
            ->note = "This builds it again, which can need nvcc and an hour.";
    } else if (is_released && is_on_pypi && package->installer != INSTALLER_CONDA &&
               (misfit->need || torch_is_companion(misfit->name))) {
        /* Only where releases name their torch can the resolver find the one for this torch. */
        order_other_release(misfit, fix);
    }
}

static void move_package(const struct misfit *misfit, struct fix *fix)
{
    if (misfit->package->editable)
        return;
    if (!misfit->torch)
        order_other_release(misfit, fix);
    else if (misfit->base->installer == INSTALLER_CONDA)
        order_for_condas_torch(misfit, fix);
    else
        order_for_wheel_torch(misfit, fix);
}

static void move_base(const struct misfit *misfit, struct fix *fix)
{
    if (!misfit->range || !package_is_published(misfit->base))
        return;
    if (misfit->torch) {
        fix_move_torch(misfit->trace, fix, misfit->torch, misfit->range, misfit->package);
        return;
    }
    const char *wanted = text_format("%s%s", misfit->base->name, misfit->range);
    fix_require(fix, misfit->base, (struct fix_request){wanted, wanted, NULL});
}

/* Nothing counts on the base as it is. A framework is gigabytes and often a choice, so it must also
 * have left more behind than one package, or than the companions that are cheap to bring along. */
static bool base_moved_alone(const struct misfit *misfit)
{
    size_t left_behind = 0, others = 0;
    need_list needs = needs_on(misfit->trace, misfit->range ? misfit->base : NULL);
    list_each (need, &needs) {
        bool agrees = ranges_meet(misfit->range, need->versions);
        bool is_companion = torch_is_companion(package_python_name(need->declarer));
        const struct need *ours = need_between(misfit->trace, misfit->package, need->declarer);
        if (need->state == NEED_MET && !agrees && !is_companion && !(ours && need_is_unmet(ours)))
            return false;
        left_behind += need_is_unmet(need) && agrees;
        others += need_is_unmet(need) && agrees && !is_companion;
    }
    return !package_is_framework(misfit->trace, misfit->base) || (others && left_behind > 1) ||
           (others && needs_unmet(misfit->trace, misfit->package).count > 1);
}

/* Either all of them move, or the base goes to where all of them work. */
static void plan(struct fix_step *step)
{
    struct fix *ahead = NEW(struct fix), *back = NEW(struct fix);
    struct misfit all = *step->misfits.items[0];
    bool is_whole = true, is_sure = true;
    string_list ranges = {0};
    list_each (misfit, &step->misfits) {
        size_t before = ahead->steps.count;
        move_package(misfit, ahead);
        is_whole &= ahead->steps.count > before;
        is_sure &= torch_is_companion(misfit->name);
        if (ahead->steps.count == before)
            fix_advise(ahead, "%s needs a build for %s %s.", misfit->name, all.base->name,
                       pep440_public(text_or(all.base->version, "as it is")));
        strings_push_unique(&ranges, misfit->range);
        all.package =
            torch_is_companion(package_python_name(all.package)) ? misfit->package : all.package;
    }
    all.range =
        ranges.count && ranges_meet(text_join(&ranges, ","), "") ? text_join(&ranges, ",") : NULL;
    move_base(&all, back);
    bool goes_back = back->steps.count && (!is_whole || base_moved_alone(&all));
    step->first = goes_back ? back : ahead;
    step->second = goes_back ? ahead : back;
    step->first_may_fail = !goes_back && !is_sure;
}

void fix_fit(const struct trace *trace, struct fix *fix, const struct package *package,
             const struct package *base, const char *built_for)
{
    struct misfit *misfit = NEW(struct misfit);
    *misfit = (struct misfit){trace, package, base, .name = package_python_name(package)};
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->package, base->record) && text_equal(framework->name, "torch"))
            misfit->torch = framework;
    const struct need *need = need_between(trace, package, base);
    misfit->need = need && need_is_unmet(need) ? need : NULL;
    const char *range = text_or(built_for, misfit->need ? need->versions : NULL);
    range = text_matches(range, "[0-9]*") ? text_format("==%s", range) : range;
    misfit->range = range && pep440_allows(range, base->version) == FIT_NO ? range : NULL;

    struct fix_step *step = list_last(&fix->steps);
    if (!step || step->kind != STEP_EITHER || step->place != base) {
        step = NEW(struct fix_step);
        *step = (struct fix_step){.kind = STEP_EITHER, .place = base};
        list_push(&fix->steps, step);
    }
    list_push(&step->misfits, misfit);
    plan(step);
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

void fix_extension(const struct trace *trace, struct fix *fix, const struct extension *extension,
                   const char *built_for)
{
    const struct framework *torch = trace_framework_at(trace, extension->torch);
    const struct package *package = trace_package(trace, extension->package);
    const struct package *base = torch ? trace_package(trace, torch->package) : NULL;
    /* Only torch's companions have builds for the CPU, so here it is torch that is wrong. */
    if (package && base && torch->cpu_only && extension->has_gpu_code &&
        !torch_is_companion(package_python_name(package))) {
        struct framework for_gpu = *torch;
        for_gpu.cpu_only = false;
        const struct need *need = need_between(trace, package, base);
        fix_move_torch(trace, fix, &for_gpu,
                       need && need_is_unmet(need)
                           ? need->versions
                           : text_format("==%s", text_or(version_truncate(torch->version, 3), "0")),
                       package);
        return;
    }
    if (package && base)
        fix_fit(trace, fix, package, base, built_for);
    if (torch)
        fix->otherwise = rebuild_advice(extension, package, torch);
}
