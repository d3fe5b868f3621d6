/* The steps that change the user's shell. */
#include "fix/step.h"

void fix_add_line(struct fix *fix, const char *line)
{
    step_add(fix, (struct fix_step){STEP_SHELL, .words = line});
}

void fix_set_variable(struct fix *fix, const char *variable, const char *value)
{
    fix_add_line(fix, value ? text_format("export %s=%s", variable, escape_for_shell(value))
                            : text_format("unset %s", variable));
}

void fix_path_prepend(struct fix *fix, const char *variable, const char *entries)
{
    /* A trailing colon would add the current directory. */
    fix_run(fix, "export %1$s=%2$s\"${%1$s:+:$%1$s}\"", variable, escape_for_shell(entries));
}

void fix_share_by_preload(struct fix *fix, const char *path)
{
    /* The loader splits the variable at these, with no escape. */
    if (!strpbrk(path, " :"))
        fix_path_prepend(fix, "LD_PRELOAD", path);
    fix_advise(fix, "With %s preloaded, both use that one.", path_name(path));
}

static const char *real_folder(const struct trace *trace, const char *folder)
{
    return graph_real_path(trace, path_normalize(folder));
}

load_list loads_beside(const struct trace *trace, const struct load *load)
{
    const char *folder = real_folder(trace, path_parent(load->opened));
    return those_of(other, trace->loads,
                    !other->failed && !text_equal(other->path, load->path) &&
                        text_equal(real_folder(trace, path_parent(other->opened)), folder));
}

string_list path_entries_for(const struct trace *trace, int process, const char *variable,
                             const char *folder)
{
    const char *directory = maybe(trace_process(trace, process), directory);
    const char *real = real_folder(trace, folder);
    return those_of(entry, text_words(trace_variable(trace, process, variable), ":"),
                    text_equal(real_folder(trace, path_join(directory, entry)), real));
}

bool fix_path_drop(struct fix *fix, int process, const char *variable, const char *folder)
{
    string_list dropped = path_entries_for(fix->trace, process, variable, folder);
    string_list kept =
        those_of(entry, text_words(trace_variable(fix->trace, process, variable), ":"),
                 !strings_contain(&dropped, entry));
    if (dropped.count)
        fix_set_variable(fix, variable, kept.count ? text_join(&kept, ":") : NULL);
    return dropped.count > 0;
}

void fix_by_replay(struct fix *fix, const struct replay *replay)
{
    const char *variable = replay_variable(replay), *entries = text_join(&replay->entries, " and ");
    if (!replay_drops(replay)) {
        fix_path_prepend(fix, variable, text_join(&replay->entries, ":"));
        fix_advise(fix, "Set %s before the program starts; os.environ is too late.", variable);
        return;
    }
    fix_set_variable(fix, variable, replay->value);
    const char *module = module_holding(fix->trace, list_first(&replay->entries));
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
