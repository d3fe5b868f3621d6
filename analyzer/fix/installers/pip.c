#include "base/escape.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/installers/installer.h"

/* Ubuntu 22.04 has an older one. */
#define FIRST_PIP_WITH_DRY_RUN "22.2"

const char *torch_index_url(const char *flavor)
{
    return text_format("https://download.pytorch.org/whl/%s", flavor);
}

bool script_finish_for_wheels(struct script *script, struct buffer *line,
                              const struct target *target, const struct order *order)
{
    if (target->project && !(order->flags & ORDER_SAME))
        strings_push_unique(&script->notes,
                            text_format("Make the same change in %s, or %s will undo it.",
                                        target->project->manifest, target->project->tool));
    if (target->folder && !(order->flags & ORDER_TRIAL))
        buffer_format(line, " --upgrade --target %s", escape_for_shell(target->folder));
    if (order->flags & (ORDER_SAME | ORDER_COMPILE))
        buffer_add(line, " --no-cache-dir");
    if (order->flags & ORDER_COMPILE)
        buffer_add(line, " --no-build-isolation");
    if (order->flags & ORDER_AGAIN)
        buffer_add(line, " --force-reinstall");
    if (order->flags & ORDER_ALONE)
        buffer_add(line, " --no-deps");
    list_each (name, &order->binaries)
        buffer_format(line, " --only-binary %s", escape_for_shell(name));
    string_list words = {0};
    list_each (word, &order->wanted)
        list_push(&words, word);
    list_each (package, &order->held)
        list_push(&words, wheel_pin(package));
    if (order->flags & ORDER_OFF_PYPI) {
        list_push(&words, "--index-url");
        list_push(&words, torch_index_url(order->flavor));
    }
    return script_finish(script, line, &words);
}

static bool serves(const struct target *target)
{
    return target->takes_wheels;
}

static struct buffer start(struct script *script, const struct target *target, const char *verb)
{
    struct buffer line = {0};
    const char *python = escape_for_shell(target->environment->python);
    if (!target->environment->has_pip)
        strings_push_unique(&script->lines, text_format("%s -m ensurepip", python));
    buffer_format(&line, "%s -m pip %s", python, verb);
    if (target->environment->externally_managed && target->user_site &&
        text_contains(verb, "install"))
        buffer_add(&line, " --break-system-packages");
    return line;
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    const struct package *pip = graph_package(target->environment, "pip");
    bool is_trial = order->flags & ORDER_TRIAL;
    if (is_trial && pip && version_compare(pip->version, FIRST_PIP_WITH_DRY_RUN) < 0) {
        struct buffer line = start(script, target, "download -d \"$(mktemp -d)\"");
        struct order trial = *order;
        trial.flags = (order->flags & ~(unsigned)ORDER_AGAIN) | ORDER_ALONE;
        trial.held.count = 0;
        return script_finish_for_wheels(script, &line, target, &trial);
    }
    struct buffer line = start(script, target, target->user_site ? "install --user" : "install");
    buffer_add(&line, is_trial ? " --dry-run" : "");
    return script_finish_for_wheels(script, &line, target, order);
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    if (target->folder)
        return false;
    struct buffer line = start(script, target, "uninstall -y");
    return script_finish(script, &line, names);
}

const struct installer_row pip_installer = {serves, install, uninstall};
