/* A project with a uv.lock. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "fix/installers/installer.h"
#include "formats/requirements/pep508.h"

static bool serves(const struct target *target)
{
    return project_is_of(target, "uv") && target->project->program && target->takes_wheels;
}

static struct project_words words_of(const struct project *project, const char *options)
{
    const char *uv = escape_for_shell(project->program);
    const char *folder = escape_for_shell(path_parent(project->manifest));
    /* The sync of `uv remove` would also take away all that was installed by hand. */
    return (struct project_words){text_format("%s add --project %s%s", uv, folder, options),
                                  text_format("%s remove --project %s --no-sync", uv, folder),
                                  "--group", "--optional"};
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    if (order->flags & (ORDER_SAME | ORDER_COMPILE))
        return target_install(script, project_aside(target), order);
    struct buffer options = {0};
    const char *flavor = project_flavor(target, order);
    if (flavor)
        buffer_format(
            &options, " --index %s",
            escape_for_shell(text_format("pytorch-%s=%s", flavor, torch_index_url(flavor))));
    if (order->flags & ORDER_TRIAL)
        buffer_add(&options, " --no-sync");
    list_each (name, &order->binaries)
        buffer_format(&options, " --no-build-package %s", escape_for_shell(name));
    string_list words = {0};
    list_each (word, &order->wanted) {
        list_push(&words, word);
        if (order->flags & ORDER_AGAIN)
            buffer_format(&options, " --reinstall-package %s",
                          escape_for_shell(text_or(pep508_parse(word).name, word)));
    }
    list_each (package, &order->held)
        list_push(&words, wheel_pin(package));
    return project_add(script, target, words_of(target->project, buffer_text(&options)), &words);
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    project_remove(script, target, words_of(target->project, ""), names);
    return target_remove(script, project_aside(target), names);
}

const struct installer_row uv_project_installer = {serves, install, uninstall};
