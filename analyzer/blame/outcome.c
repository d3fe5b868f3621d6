#include "blame/outcome.h"

#include <fnmatch.h>
#include <signal.h>
#include <string.h>

#include "base/text.h"

enum {
    /* A shell reports a child's signal as this plus its number. */
    SHELL_SIGNAL_BASE = 128,
    SHORT_SENTENCE = 40,
    LONG_MESSAGE = 160,
};

/* An exception that holds none of these patterns, in any case, is about the program's own
 * business. */
#define LIBRARY_FILE_WORDS ".so[!a-z]|nvcc|ptxas"
#define LIBRARY_WORDS                                                                         \
    LIBRARY_FILE_WORDS                                                                        \
    "|cuda|cudnn|cublas|cufft|curand|cusparse|cusolver|nccl|nvrtc|nvjitlink|nvidia|nvml|ptx|" \
    "gpu|triton|tensorrt|ExecutionProvider|kernel|driver|backend|DNN|BLAS|ImportError|"       \
    "Could not import|dlopen|symbol|librar|extension|operator *::|builtin op|_OpNamespace|"   \
    "C++ ops|[.']_C[!a-z]|torchvision|torchaudio|ChildFailed|ProcessExited|BrokenProcess|"    \
    "CalledProcess|killed by signal|exited unexpectedly"
/* Here those words have another sense. */
#define EVERYDAY_PHRASES "Kernel size|kernel size|kernel_size|file extension"

/* These only pass on that another process failed. */
#define CHILD_ERRORS \
    "*ChildFailedError *ProcessExitedException *BrokenProcessPool *CalledProcessError"

#define DATA_ERRORS "KeyError IndexError FileNotFoundError IsADirectoryError PermissionError"

static int ending_signal(const struct trace *trace)
{
    const struct run *run = &trace->run;
    if (run->exit_signal.known)
        return (int)run->exit_signal.value;
    int64_t number = run->exit_code.known ? run->exit_code.value - SHELL_SIGNAL_BASE : 0;
    return number > 0 && number <= SIGSYS ? (int)number : 0;
}

static bool was_interrupted(const struct trace *trace)
{
    int number = ending_signal(trace);
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGPIPE;
}

bool outcome_failed(const struct trace *trace)
{
    const struct run *run = &trace->run;
    if (!run->exit_code.known && !run->exit_signal.known)
        return outcome_exception(trace) != NULL;
    return !was_interrupted(trace) && (ending_signal(trace) || run->exit_code.value != 0);
}

bool outcome_crashed(const struct trace *trace)
{
    return outcome_failed(trace) && ending_signal(trace);
}

static bool is_fault(const struct python_exception *exception)
{
    return exception && !text_equal(exception->type, "KeyboardInterrupt") &&
           !text_equal(exception->type, "SystemExit");
}

static bool holds(const char *text, const char *clue)
{
    return text && strcasestr(text, clue);
}

static bool mentions(const struct python_exception *exception, const char *clue)
{
    list_each (cause, &exception->causes)
        if (holds(cause->type, clue) || holds(cause->message, clue))
            return true;
    return holds(exception->type, clue) || holds(exception->message, clue);
}

const struct python_exception *outcome_exception_with(const struct trace *trace, const char *clue)
{
    const struct python_exception *first = NULL;
    list_each (python, &trace->pythons) {
        const struct python_exception *exception = python->exception;
        if (clue && is_fault(exception) && mentions(exception, clue) &&
            (!first || exception->time_ns < first->time_ns))
            first = exception;
    }
    return first;
}

const struct python_exception *outcome_exception(const struct trace *trace)
{
    /* The command's own comes first, since a child that failed earlier may have been a probe. */
    list_each (python, &trace->pythons) {
        const struct process *process = trace_process(trace, python->process);
        if (process && process->pid == trace->run.pid && is_fault(python->exception) &&
            !text_matches_any(python->exception->type, CHILD_ERRORS))
            return python->exception;
    }
    return outcome_exception_with(trace, "");
}

/* The first line, with the next where a sentence was wrapped, and less any long explanation. */
static const char *opening_of(const char *message)
{
    string_list lines = text_lines(text_trim(message));
    const char *opening = text_or(list_first(&lines), "");
    if (lines.count > 1 && text_matches(opening, "The *[a-z]"))
        opening = text_format("%s %s", opening, lines.items[1]);
    const char *stop =
        strlen(opening) > LONG_MESSAGE ? strstr(opening + SHORT_SENTENCE, ". ") : NULL;
    return stop ? text_slice(opening, (size_t)(stop + 1 - opening)) : opening;
}

const char *outcome_exception_text(const struct python_exception *exception)
{
    if (!exception)
        return NULL;
    if (text_is_empty(exception->message))
        return exception->type;
    return text_format("%s: %s", exception->type, opening_of(exception->message));
}

const char *outcome_symptom(const struct trace *trace)
{
    if (outcome_exception(trace))
        return outcome_exception_text(outcome_exception(trace));
    return outcome_crashed(trace) ? strsignal(ending_signal(trace)) : NULL;
}

bool outcome_is_about_data(const struct python_exception *exception)
{
    return text_matches_any(exception->type, DATA_ERRORS);
}

static bool has_word(const char *type, const char *message, const char *patterns)
{
    const char *text = text_format("%s: %s ", text_or(type, ""), text_or(message, ""));
    string_list phrases = text_words(EVERYDAY_PHRASES, "|"), words = text_words(patterns, "|");
    list_each (phrase, &phrases)
        text = text_replace(text, phrase, " ");
    list_each (word, &words)
        if (fnmatch(text_format("*%s*", word), text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool outcome_is_unrelated(const struct trace *trace)
{
    const struct python_exception *exception = outcome_exception(trace);
    /* A bare assertion does not say what it checked. */
    if (!exception ||
        (text_equal(exception->type, "AssertionError") && text_is_empty(exception->message)))
        return false;
    const char *words = outcome_is_about_data(exception) ? LIBRARY_FILE_WORDS : LIBRARY_WORDS;
    list_each (cause, &exception->causes)
        if (has_word(cause->type, cause->message, words))
            return false;
    return !has_word(exception->type, exception->message, words);
}

static bool accepts_cpu(const struct trace *trace)
{
    bool accepts = false;
    list_each (intent, &trace->intents) {
        if (intent->kind == INTENT_DEMANDS_GPU)
            return false;
        accepts |= intent->kind == INTENT_ACCEPTS_CPU;
    }
    return accepts;
}

/* A script that checks for a GPU ends in an assertion, an exception of its own, or status 1. */
bool outcome_may_be_for_gpu(const struct trace *trace)
{
    const struct python_exception *exception = outcome_exception(trace);
    if (!outcome_failed(trace))
        return false;
    if (!exception)
        return !trace->pythons.count ||
               (optional_is(trace->run.exit_code, 1) && !accepts_cpu(trace));
    if (text_matches_any(exception->type, "*ImportError ModuleNotFoundError OSError"))
        return false;
    if (text_equal(exception->type, "AssertionError") && text_is_empty(exception->message))
        return !accepts_cpu(trace);
    return text_matches_any(exception->message, "*CUDA* *cuda* *GPU* *gpu*") &&
           !text_matches_any(exception->message, "*.so* *operator* *compile* *CUDA_HOME* *nvcc*");
}

enum severity outcome_severity(const struct trace *trace, const char *clue)
{
    if (outcome_exception_with(trace, clue))
        return SEVERITY_ERROR;
    return outcome_failed(trace) && !outcome_is_unrelated(trace) ? SEVERITY_ERROR
                                                                 : SEVERITY_WARNING;
}

enum severity outcome_severity_without_gpu(const struct trace *trace, const char *clue)
{
    return outcome_has_gpu(trace) ? SEVERITY_ERROR : outcome_severity(trace, clue);
}

bool outcome_has_gpu(const struct trace *trace)
{
    return trace->gpus.count > 0 || gpu_host_has_gpu(trace->gpu_host);
}
