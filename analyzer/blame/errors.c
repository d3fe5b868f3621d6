#include "blame/errors.h"

#include <fnmatch.h>

enum {
    SHORT_SENTENCE = 40,
    LONG_MESSAGE = 160,
};

/* Words are patterns, in any case, with a bar between each two. None of them convicts: they only
 * tell whether a fault that was found in other ways may be what the run failed of. */
#define LIBRARY_FILE_WORDS ".so[!a-z]|nvcc|ptxas"
#define LIBRARY_WORDS                                                                         \
    LIBRARY_FILE_WORDS                                                                        \
    "|cuda|cudnn|cublas|cufft|curand|cusparse|cusolver|nccl|nvrtc|nvjitlink|nvidia|nvml|ptx|" \
    "gpu|triton|tensorrt|ExecutionProvider|kernel|driver|backend|DNN|BLAS|ImportError|"       \
    "ModuleNotFound|Could not import|dlopen|symbol|librar|extension|operator *::|builtin op|" \
    "_OpNamespace|C++ ops|[.']_C[!a-z]|torchvision|torchaudio"
/* Here those words have another sense. */
#define EVERYDAY_PHRASES "Kernel size|kernel size|kernel_size|file extension"
/* Frameworks raise a plain RuntimeError for a mistake in the model. */
#define MODEL_WORDS                                                                             \
    "tensor[ s]|shape|[ .]size|dimension|dtype|scalar type|expected |argument|state_dict|grad|" \
    "out of range|out of bounds|out of memory|already in use|[ :]nan[ .]|[ .]empty"
#define FAILURE_WORDS                                                    \
    ":*fail|:*error|could not|couldn't|unable to|died|abort|crash|went " \
    "wrong|exited|killed|terminat"

#define CHILD_TYPES \
    "*ChildFailedError *ProcessExitedException *BrokenProcessPool *CalledProcessError"
#define DATA_TYPES "KeyError IndexError FileNotFoundError IsADirectoryError PermissionError"
#define LOGIC_TYPES                                                                           \
    "ValueError TypeError AttributeError NameError UnboundLocalError ZeroDivisionError "      \
    "OverflowError RecursionError StopIteration SyntaxError IndentationError AssertionError " \
    "MemoryError Unicode*Error *JSONDecodeError"

#define TRACEBACK_HEADING "Traceback (most recent call last):"
#define TRACEBACK_FILE "  File \""

bool source_is_installed(const char *path)
{
    return text_matches_any(path, "*-packages/* */lib*/python3*/* <frozen*");
}

const char *source_import_name(const char *path)
{
    const char *below = text_after(path, "-packages/");
    return below ? text_slice(below, strcspn(below, "/.")) : NULL;
}

bool error_holds(const struct run_error *error, const char *clue)
{
    return clue && (strcasestr(error->type, clue) || strcasestr(error->message, clue));
}

static bool has_word(const struct run_error *error, const char *patterns)
{
    const char *text = text_format("%s: %s ", error->type, error->message);
    string_list phrases = text_words(EVERYDAY_PHRASES, "|");
    list_each (phrase, &phrases)
        text = text_replace(text, phrase, "size");
    return any_of(word, text_words(patterns, "|"),
                  fnmatch(text_format("*%s*", word), text, FNM_CASEFOLD) == 0);
}

static enum error_kind kind_of(const struct run_error *error)
{
    if (text_matches_any(error->type, CHILD_TYPES) ||
        text_contains(error->message, TRACEBACK_HEADING))
        return ERROR_PASSED_ON;
    if (error->is_out_of_memory)
        return ERROR_OWN;
    if (error->is_about_data)
        return has_word(error, LIBRARY_FILE_WORDS) ? ERROR_TELLING : ERROR_OWN;
    if (error->import || has_word(error, LIBRARY_WORDS))
        return ERROR_TELLING;
    if (has_word(error, MODEL_WORDS))
        return ERROR_OWN;
    /* A bare assertion does not say what it checked. */
    if (has_word(error, FAILURE_WORDS) ||
        (text_equal(error->type, "AssertionError") && !*error->message))
        return ERROR_PASSED_ON;
    return text_matches_any(error->type, LOGIC_TYPES) ? ERROR_OWN : ERROR_PLAIN;
}

static void work_out(const struct trace *trace, struct run_error *error)
{
    const char *caller = NULL;
    list_each (frame, &error->frames) {
        bool is_main = !caller || text_contains(caller, "runpy");
        if (text_equal(frame->function, "<module>") && path_is_in_site_packages(frame->file) &&
            !is_main)
            error->import = frame->file;
        caller = frame->file;
        list_push(&error->files, frame->file);
    }
    list_push(&error->files, error->file);
    error->files = those_of(file, error->files, file);
    error->source = graph_real_path(trace, text_or(frames_caller(&error->frames), error->file));
    error->miss = miss_parse(error->message);
    error->is_about_data = text_matches_any(error->type, DATA_TYPES);
    error->is_of_absence =
        text_equal(error->type, "NameError") || text_contains(error->message, "NoneType");
    error->is_out_of_memory = text_matches(error->type, "*OutOfMemoryError") ||
                              text_starts_with(error->message, "CUDA out of memory");
    error->kind = kind_of(error);
}

/* The error that a quoted traceback ends in: the first line after its last frame's. */
static struct python_cause quoted_in(const struct python_cause *outer)
{
    string_list lines = text_lines(text_after(outer->message, TRACEBACK_HEADING));
    struct python_cause quoted = {0};
    const char *file = NULL;
    list_each (line, &lines)
        if (text_starts_with(line, TRACEBACK_FILE)) {
            file = text_before(line + strlen(TRACEBACK_FILE), "\"");
        } else if (file && *line != ' ') {
            quoted = (struct python_cause){text_or(text_before(line, ": "), line),
                                           text_after(line, ": "), file, .hidden = outer->hidden};
            file = NULL;
        }
    return quoted;
}

static void add_link(const struct trace *trace, run_error_list *links, struct python_cause link,
                     int process, const struct python_exception *chain)
{
    struct run_error *error =
        NEW_WITH(struct run_error, text_or(link.type, ""), text_or(link.message, ""), link.file,
                 link.frames, process, .chain = chain);
    error->seen = link.hidden ? maybe(list_last(links), seen) : error;
    work_out(trace, error);
    list_push(links, error);
    struct python_cause quoted = quoted_in(&link);
    if (quoted.type)
        add_link(trace, links, quoted, process, chain);
}

run_error_list errors_of_chain(const struct trace *trace, int process,
                               const struct python_exception *chain)
{
    run_error_list links = {0}, errors = {0};
    if (!chain || text_matches_any(chain->type, "KeyboardInterrupt SystemExit"))
        return errors;
    struct python_cause outer = {chain->type, chain->message, chain->file, chain->frames, false};
    add_link(trace, &links, outer, process, chain);
    list_each (cause, &chain->causes)
        add_link(trace, &links, *cause, process, chain);
    while (links.count)
        list_push(&errors, links.items[--links.count]);
    return errors;
}

/* The first line, with the next where a sentence was wrapped, and less any long explanation. */
static const char *opening_of(const char *type, const char *message)
{
    string_list lines = text_lines(text_trim(text_or(message, "")));
    if (!lines.count)
        return type;
    const char *opening = lines.items[0];
    if (lines.count > 1 && text_matches(opening, "The *[a-z]"))
        opening = text_format("%s %s", opening, lines.items[1]);
    const char *stop =
        strlen(opening) > LONG_MESSAGE ? strstr(opening + SHORT_SENTENCE, ". ") : NULL;
    return text_format("%s: %s", type,
                       stop ? text_slice(opening, (size_t)(stop + 1 - opening)) : opening);
}

const char *error_text(const struct run_error *error)
{
    return error ? opening_of(error->seen->type, error->seen->message) : NULL;
}

const char *exception_text(const struct python_exception *exception)
{
    return exception ? opening_of(exception->type, exception->message) : NULL;
}
