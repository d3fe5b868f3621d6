/* Fixes that change the shell's variables. */
#include "base/escape.h"
#include "base/text.h"
#include "fix/fix.h"
#include "rules/finding.h"

void fix_command(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strings_push_unique(&finding->fix_commands, text_vformat(format, arguments));
    va_end(arguments);
}

void fix_export(struct finding *finding, const char *variable, const char *value)
{
    fix_command(finding, "export %s=%s", variable, escape_for_shell(value));
}

void fix_unset(struct finding *finding, const char *variable)
{
    fix_command(finding, "unset %s", variable);
}

void fix_drop_from_path(struct finding *finding, const char *variable, const char *value,
                        const string_list *entries)
{
    /* The loader also splits LD_PRELOAD at spaces. */
    string_list all = text_words(value, text_equal(variable, "LD_PRELOAD") ? ": " : ":");
    string_list kept = {0};
    list_each (entry, &all)
        if (!strings_contain(entries, entry))
            list_push(&kept, entry);
    if (kept.count)
        fix_export(finding, variable, text_join(&kept, ":"));
    else
        fix_unset(finding, variable);
}

void fix_prepend_to_path(struct finding *finding, const char *variable, const string_list *entries)
{
    /* A trailing colon would add the current directory. */
    fix_command(finding, "export %s=%s\"${%s:+:$%s}\"", variable,
                escape_for_shell(text_join(entries, ":")), variable, variable);
}
