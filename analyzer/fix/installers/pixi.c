/* A workspace with a pixi.lock, which holds both conda's packages and wheels. */
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/installers/installer.h"

static bool serves(const struct target *target)
{
    return project_is_of(target, "pixi");
}

static const char *pixi(const struct target *target, const char *command)
{
    return text_format("%s %s --manifest-path %s",
                       escape_for_shell(text_or(target->project->program, "pixi")), command,
                       escape_for_shell(target->project->manifest));
}

/* `add` and `remove` bring only the default environment up to date. */
static const char *for_environment(const struct target *target, const char *command)
{
    return text_format("%s -e %s", pixi(target, command),
                       escape_for_shell(path_name(target->environment->prefix)));
}

static struct project_words words_of(const struct target *target, const struct order *order)
{
    const char *kind = target->conda_prefix ? "" : " --pypi";
    const char *add = pixi(target, order->flags & ORDER_TRIAL ? "add --no-install" : "add");
    return (struct project_words){
        text_format("%s%s%s", conda_cuda_override(target, order), add, kind),
        text_format("%s%s", pixi(target, "remove"), kind), "--feature", "--feature"};
}

static bool reinstall(struct script *script, const struct target *target, const struct order *order)
{
    struct buffer line = {0};
    string_list names = {0};
    list_each (word, &order->wanted)
        list_push(&names, text_slice(word, strcspn(word, "=")));
    buffer_format(&line, "PIXI_CACHE_DIR=\"$(mktemp -d)\" %s%s", conda_cuda_override(target, order),
                  for_environment(target, "reinstall"));
    return script_finish(script, &line, &names);
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    if (order->flags & ORDER_SAME)
        return reinstall(script, target, order);
    if ((order->flags & ORDER_COMPILE) || project_flavor(target, order)) {
        script->obstacle = text_format("Ask for that in %s.", target->project->manifest);
        return false;
    }
    /* pixi solves for the machine that the manifest describes, which by default has no GPU. */
    if (order->cuda)
        strings_push_unique(&script->lines,
                            text_format("%s add cuda %ld",
                                        pixi(target, "workspace system-requirements"),
                                        version_part(order->cuda, 0)));
    string_list words = {0};
    list_each (word, &order->wanted)
        list_push(&words, word);
    list_each (package, &order->held)
        if (package_is_conda_record(package) == (target->conda_prefix != NULL))
            list_push(&words, target->conda_prefix ? text_format("%s==%s", package->name,
                                                                 text_or(package->version, "*"))
                                                   : wheel_pin(package));
    project_add(script, target, words_of(target, order), &words);
    if (!(order->flags & ORDER_TRIAL) && !text_ends_with(target->environment->prefix, "/default"))
        list_push(&script->lines, text_format("%s%s", conda_cuda_override(target, order),
                                              for_environment(target, "install")));
    return true;
}

/* What the manifest does not name came with another package, or by hand. */
static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    size_t before = script->lines.count;
    project_remove(script, target, words_of(target, &(struct order){0}), names);
    return script->lines.count > before ||
           (!target->conda_prefix && target_remove(script, project_aside(target), names));
}

const struct installer_row pixi_installer = {serves, install, uninstall};
