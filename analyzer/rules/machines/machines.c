/* What doctor foresees on each machine, under the id that a run there would get. */
#include "rules/machines/assessment.h"
#include "rules/rule.h"

static const enum finding_id ids[] = {
    [GPU_FIT_NO_CODE] = FINDING_NO_KERNEL_IMAGE,
    [GPU_FIT_PTX_TOO_NEW] = FINDING_PTX_TOO_NEW,
    [GPU_FIT_PACKED_TOO_NEW] = FINDING_DRIVER_TOO_OLD,
    [GPU_FIT_RUNTIME_TOO_NEW] = FINDING_DRIVER_TOO_OLD,
    [GPU_FIT_OTHER_HOST] = FINDING_MACHINE_OTHER_CPU,
};

static void report(struct finding *finding, const struct misfit *misfit, const machine_list *all)
{
    const struct part *part = misfit->part;
    const struct framework_kind *kind =
        part->binary ? NULL : framework_kind_named(part->framework->name);
    enum finding_id id = kind ? FINDING_CPU_ONLY_FRAMEWORK : ids[part->fitness.fit];
    string_list archs = texts_of(machine, misfit->machines, machine->arch);
    struct machine together = *misfit->machines.items[0];
    together.arch = phrase_list(&archs, MACHINES_IN_A_SENTENCE);
    finding_add(finding, id,
                part->decides          ? HARM_FATAL
                : !kind || kind->leads ? HARM_LATENT
                                       : HARM_NONE,
                "%s %s.", part->label, part_words(part, &together));
    finding->how = maybe(kind, why_cpu_only);
    if (part->binary)
        finding_evidence(finding, "Predicted from %s", part->binary->path);
    else
        finding_concerns(finding, SUBJECT_FOLDER, part->framework->directory);
    /* On this machine, the same may also have been seen to happen. */
    if (part->binary && part->decides && !finding->trace->run.machines.count)
        finding_concerns(finding, SUBJECT_TOPIC,
                         id == FINDING_DRIVER_TOO_OLD ? TOPIC_NO_GPU : TOPIC_KERNEL_FAILED);
    misfit_explain(finding, misfit, all);
}

void rule_machines(const struct trace *trace, struct finding *finding)
{
    assessment_list assessments = assessments_of(trace);
    machine_list all = {0};
    LIST(struct misfit) misfits = {0};
    list_each (assessment, &assessments) {
        list_push(&all, (struct machine *)assessment->machine);
        string_list failed = {0};
        list_each (part, &assessment->parts) {
            /* What fails with a framework is cured with it. */
            const char *framework = maybe(part->framework, name);
            bool is_cause = part == assessment->worst || assessment->fit <= GPU_FIT_JIT ||
                            (framework && assessment->worst->framework != part->framework &&
                             part->decides && !strings_contain(&failed, framework));
            if (part->fitness.fit <= GPU_FIT_JIT || !is_cause)
                continue;
            strings_push_unique(&failed, framework);
            struct misfit *misfit = last_of(known, misfits,
                                            text_equal(known->part->label, part->label) &&
                                                known->part->fitness.fit == part->fitness.fit);
            if (!misfit) {
                misfit = NEW_WITH(struct misfit, .part = part);
                list_push(&misfits, misfit);
            }
            list_push(&misfit->machines, (struct machine *)assessment->machine);
        }
    }
    list_each (misfit, &misfits)
        report(finding, misfit, &all);
}
