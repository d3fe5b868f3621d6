/* The first line of a report. */
#include "base/text.h"
#include "views/findings.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/phrases.h"

/* A program asked for a GPU, got none, and carried on. */
static bool fell_back_in_silence(const struct report *report)
{
    const struct trace *trace = report->trace;
    if (ending_of(trace)->is_troubled || trace->run.kind != RUN_COMMAND || trace->gaps.count ||
        (trace->driver && optional_is(trace->driver->init_result, RESULT_SUCCESS)))
        return false;
    list_each (finding, &report->findings)
        if (finding->fault.denies_gpu ||
            (text_equal(finding->id, "cpu-only-framework") && trace->intents.count))
            return true;
    return false;
}

/* A run that was interrupted has not failed, but it has not proved itself either. */
static const char *healthy_sentence(const struct report *report, bool incomplete, bool fell_back)
{
    const struct run *run = &report->trace->run;
    if (run->exit_signal.known || run->exit_code.value != 0)
        return text_format("Nothing was wrong until it was stopped (%s).", wording_exit(run));
    if (incomplete)
        return "Nothing wrong was seen.";
    return fell_back ? "No problems with the libraries." : report->verdict.sentence;
}

static enum tone add_own_sentences(const struct report *report, bool incomplete,
                                   string_list *sentences)
{
    const struct verdict *verdict = &report->verdict;
    bool fell_back = fell_back_in_silence(report);
    if (fell_back)
        list_push(sentences, "No GPU was used.");
    if (verdict->kind == VERDICT_FOUND || verdict->kind == VERDICT_UNEXPLAINED) {
        list_push(sentences, phrase_sentence(verdict->sentence));
        return verdict->kind == VERDICT_FOUND ? finding_tone(report->findings.items[0]) : TONE_BAD;
    }
    bool is_healthy = verdict->kind == VERDICT_HEALTHY;
    list_push(sentences, report_runtime_sentence(report));
    list_push(sentences,
              is_healthy ? healthy_sentence(report, incomplete, fell_back) : verdict->sentence);
    return is_healthy && !incomplete && !fell_back ? TONE_GOOD : TONE_WARNING;
}

void report_set_headline(struct report *report, const struct job *job, bool incomplete)
{
    const char *odd_rank = report_odd_rank_sentence(job);
    bool rank_leads = report_odd_rank_leads(job);
    string_list sentences = {0};
    enum tone tone = rank_leads ? TONE_WARNING : add_own_sentences(report, incomplete, &sentences);
    if (odd_rank)
        list_push(&sentences, text_format("%s%s", rank_leads ? "" : "Apart from that, ", odd_rank));
    else if (job->cut_short.count)
        list_push(&sentences, "Other ranks were stopped before they got that far.");
    else if (job->rank_count > 1)
        list_push(&sentences, text_format("All %zu %s loaded the same.", job->rank_count,
                                          job_telling_rank(job)->number.known ? "ranks" : "runs"));
    if (incomplete)
        list_push(&sentences, "The trace is incomplete.");
    document_set_verdict(&report->document, tone, "%s", text_join(&sentences, " "));
}
