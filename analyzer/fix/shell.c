/* The steps that change the user's shell. */
#include "base/escape.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fix/step.h"

void fix_run(struct fix *fix, const char *format, ...)
{
    struct fix_step *step = NEW(struct fix_step);
    va_list arguments;
    va_start(arguments, format);
    step->words = text_vformat(format, arguments);
    va_end(arguments);
    list_push(&fix->steps, step);
}

void fix_set_variable(struct fix *fix, const char *variable, const char *value)
{
    fix_run(fix, "export %s=%s", variable, escape_for_shell(value));
}

void fix_unset_variable(struct fix *fix, const char *variable)
{
    fix_run(fix, "unset %s", variable);
}

void fix_path_drop(struct fix *fix, const char *variable, const char *value,
                   const string_list *entries)
{
    /* The loader also splits LD_PRELOAD at spaces. */
    string_list all = text_words(value, text_equal(variable, "LD_PRELOAD") ? ": " : ":");
    string_list kept = {0};
    list_each (entry, &all)
        if (!strings_contain(entries, entry))
            list_push(&kept, entry);
    if (kept.count)
        fix_set_variable(fix, variable, text_join(&kept, ":"));
    else
        fix_unset_variable(fix, variable);
}

void fix_path_prepend(struct fix *fix, const char *variable, const string_list *entries)
{
    /* A trailing colon would add the current directory. */
    fix_run(fix, "export %s=%s\"${%s:+:$%s}\"", variable, escape_for_shell(text_join(entries, ":")),
            variable, variable);
}

void fix_by_replay(const struct trace *trace, struct fix *fix, const struct replay *replay)
{
    const char *variable = replay_variable(replay), *entries = text_join(&replay->entries, " and ");
    if (!replay_drops(replay)) {
        fix_path_prepend(fix, variable, &replay->entries);
        fix_advise(fix, "Set %s before the program starts; os.environ is too late.", variable);
        return;
    }
    if (replay->value)
        fix_set_variable(fix, variable, replay->value);
    else
        fix_unset_variable(fix, variable);
    const char *module = module_holding(trace, list_first(&replay->entries));
    if (replay->set_in)
        fix_advise(fix, "Line %d of %s puts %s in %s. Take it out there, and in this shell run:",
                   replay->set_at_line, replay->set_in, entries, variable);
    else if (module)
        fix_advise(fix, "%s is part of the module %s. Stop loading that, or after it run:", entries,
                   module);
    else
        fix_advise(fix,
                   "Take %s out of %s, here and where it is set: a job script, a module, or "
                   "the container's image.",
                   entries, variable);
}
