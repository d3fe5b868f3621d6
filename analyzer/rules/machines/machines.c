/* What doctor foresees on each machine, under the id that a run there would get. */
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/frameworks.h"
#include "rules/machines/remedy.h"
#include "words/phrases.h"

typedef LIST(struct misfit) misfit_list;

static void add_misfit(misfit_list *misfits, const struct part *part, const struct machine *machine)
{
    struct misfit *misfit = NULL;
    list_each (known, misfits)
        if (text_equal(known->part->label, part->label) &&
            known->part->fitness.fit == part->fitness.fit)
            misfit = known;
    if (!misfit) {
        misfit = NEW(struct misfit);
        misfit->part = part;
        list_push(misfits, misfit);
    }
    list_push(&misfit->machines, (struct machine *)machine);
}

static enum finding_id id_of(const struct part *part)
{
    static const enum finding_id ids[] = {
        [GPU_FIT_NO_CODE] = FINDING_NO_KERNEL_IMAGE,
        [GPU_FIT_PTX_TOO_NEW] = FINDING_PTX_TOO_NEW,
        [GPU_FIT_PACKED_TOO_NEW] = FINDING_DRIVER_TOO_OLD,
        [GPU_FIT_RUNTIME_TOO_NEW] = FINDING_DRIVER_TOO_OLD,
        [GPU_FIT_OTHER_HOST] = FINDING_MACHINE_OTHER_CPU,
    };
    return part->binary ? ids[part->fitness.fit] : FINDING_CPU_ONLY_FRAMEWORK;
}

static enum harm harm_of(const struct part *part)
{
    if (part->decides)
        return HARM_FATAL;
    return part->binary || framework_kind_named(part->framework->name)->leads ? HARM_LATENT
                                                                              : HARM_NONE;
}

static const char *title_of(const struct misfit *misfit)
{
    string_list archs = {0};
    list_each (machine, &misfit->machines)
        strings_push_unique(&archs, machine->arch);
    struct machine together = *misfit->machines.items[0];
    together.arch = phrase_list(&archs, MACHINES_IN_A_SENTENCE);
    return text_format("%s %s.", misfit->part->label, part_words(misfit->part, &together));
}

static void report(const struct trace *trace, finding_list *findings, const struct misfit *misfit,
                   const machine_list *all)
{
    const struct part *part = misfit->part;
    const struct framework *framework = part->framework;
    struct finding *finding =
        finding_add(findings, id_of(part), harm_of(part), "%s", title_of(misfit));
    finding_because(finding, "So %s cannot use the GPU on %s.",
                    framework ? framework->name : "that package",
                    machines_in_words(&misfit->machines));
    if (part->binary) {
        finding_evidence(finding, "Predicted from %s", part->binary->path);
    } else if (framework) {
        finding->how = framework_kind_named(framework->name)->why_cpu_only;
        finding_concerns(finding, SUBJECT_FOLDER, framework->directory);
    }
    /* On this machine, the same may also have been seen to happen. */
    if (part->binary && part->decides && !trace->run.machines.count)
        finding_concerns(finding, SUBJECT_TOPIC,
                         id_of(part) == FINDING_DRIVER_TOO_OLD ? TOPIC_NO_GPU
                                                               : TOPIC_KERNEL_FAILED);
    misfit_fix(trace, finding, misfit, all);
}

void rule_machines(const struct trace *trace, finding_list *findings)
{
    assessment_list assessments = assessments_of(trace);
    machine_list all = {0};
    misfit_list misfits = {0};
    list_each (assessment, &assessments) {
        list_push(&all, (struct machine *)assessment->machine);
        string_list failed = {0};
        list_each (part, &assessment->parts) {
            /* What fails with a framework is cured with it. */
            const char *framework = part->framework ? part->framework->name : NULL;
            bool is_cause = part == assessment->worst || assessment->fit <= GPU_FIT_JIT ||
                            (framework && assessment->worst->framework != part->framework &&
                             part->decides && !strings_contain(&failed, framework));
            if (part->fitness.fit > GPU_FIT_JIT && is_cause) {
                add_misfit(&misfits, part, assessment->machine);
                strings_push_unique(&failed, framework);
            }
        }
    }
    list_each (misfit, &misfits)
        report(trace, findings, misfit, &all);
}
