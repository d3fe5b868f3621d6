#include "words/reasons.h"

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"

#define CHOSEN_BY "chosen by "

static const char *const rule_words[] = {
    [FOUND_BY_UNKNOWN] = "unknown",
    [FOUND_BY_RPATH] = "RPATH",
    [FOUND_BY_LD_LIBRARY_PATH] = "LD_LIBRARY_PATH",
    [FOUND_BY_RUNPATH] = "RUNPATH",
    [FOUND_BY_LD_SO_CACHE] = "ld.so.cache",
    [FOUND_BY_DEFAULT_PATH] = "default path",
    [FOUND_BY_PATH] = "its path",
    [FOUND_BY_LD_PRELOAD] = "LD_PRELOAD",
};

const char *words_rule(enum found_by rule, const char *tag_owner)
{
    bool is_tag = rule == FOUND_BY_RPATH || rule == FOUND_BY_RUNPATH;
    if (is_tag && tag_owner)
        return text_format("%s of %s", rule_words[rule], path_name(tag_owner));
    return rule_words[rule];
}

const char *words_python_caller(const struct trace *trace, const struct load *load)
{
    list_each (framework, &trace->frameworks)
        if (path_is_inside(load->python_caller, framework->directory))
            return framework->name;
    const char *inside = text_or(text_after(load->python_caller, "/site-packages/"),
                                 text_after(load->python_caller, "/dist-packages/"));
    return text_before(inside, "/");
}

static const char *path_chooser(const struct trace *trace, const struct load *load)
{
    if (load->kind == LOAD_INTERPRETER)
        return "the program's header";
    const char *caller = words_python_caller(trace, load);
    if (caller && library_component(load->path))
        return text_format(CHOSEN_BY "%s'%s preload", caller,
                           text_ends_with(caller, "s") ? "" : "s");
    const char *chooser = caller ? caller : path_name(load->requested_by);
    if (text_starts_with(chooser, "_ctypes."))
        chooser = "Python code (ctypes)";
    return chooser ? text_format("path, given by %s", chooser) : rule_words[FOUND_BY_PATH];
}

const char *words_found_by(const struct trace *trace, const struct load *load)
{
    const char *rule = load->found_by == FOUND_BY_PATH
                           ? path_chooser(trace, load)
                           : words_rule(load->found_by, load->tag_owner);
    bool is_inferred = !load->found_by_observed && load->found_by != FOUND_BY_UNKNOWN;
    return is_inferred ? text_format("%s (inferred)", rule) : rule;
}

const char *words_how_found(const struct trace *trace, const struct load *load)
{
    const char *rule = words_found_by(trace, load);
    if (load->found_by == FOUND_BY_UNKNOWN)
        return "found by an unknown rule";
    return text_starts_with(rule, CHOSEN_BY) ? rule : text_format("found by %s", rule);
}

const char *words_loss(const struct trace *trace, const struct load *winner,
                       const struct rival *rival)
{
    const char *rule = words_rule(winner->found_by, winner->tag_owner);
    const struct file *file = trace_file(trace, rival->path),
                      *won = trace_file(trace, winner->path);
    const char *caller = words_python_caller(trace, winner);
    switch (rival->loss) {
    case LOST_SEARCHED_LATER:
        if (rival->rule == winner->found_by && text_equal(rival->tag_owner, winner->tag_owner))
            return text_format("it comes later in %s", rule);
        return text_format("%s is searched before %s", rule,
                           words_rule(rival->rule, rival->tag_owner));
    case LOST_NOT_SEARCHED:
        return "its folder is not on the search path";
    case LOST_OTHER_SONAME:
        return text_format("it is %s, not the %s that was needed",
                           text_or(file ? file->soname : NULL, path_name(rival->path)),
                           text_or(won ? won->soname : NULL, path_name(winner->path)));
    case LOST_TO_PATH:
        return text_format("%s opened another copy by its path, with no search",
                           text_or(caller, "the program"));
    case LOST_TO_PRELOAD:
        return "LD_PRELOAD loaded another copy first";
    case LOST_TO_EARLIER:
        return "another copy was already loaded";
    case LOST_OTHER_MACHINE:
        return "it is built for another architecture";
    case LOST_ALSO_LOADED:
        return "it loaded too";
    case LOST_UNKNOWN:
        break;
    }
    return "the loader found another copy";
}

const char *words_source(enum found_by rule, const char *tag_owner)
{
    if (rule == FOUND_BY_UNKNOWN)
        return "a search that was not seen";
    bool takes_article =
        rule == FOUND_BY_RPATH || rule == FOUND_BY_RUNPATH || rule == FOUND_BY_DEFAULT_PATH;
    return text_format("%s%s", takes_article ? "the " : "", words_rule(rule, tag_owner));
}
