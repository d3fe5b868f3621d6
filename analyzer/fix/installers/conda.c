/* conda, mamba and micromamba. */
#include "base/escape.h"
#include "base/text.h"
#include "fix/installers/installer.h"

static bool serves(const struct target *target)
{
    return target->conda_prefix != NULL;
}

/* One conda can manage any prefix. */
static const char *program_of(const struct target *target)
{
    if (target->environment && target->environment->conda)
        return target->environment->conda;
    list_each (environment, &target->trace->environments)
        if (environment->conda)
            return environment->conda;
    const struct build_tools *tools = target->trace->build_tools;
    return tools && tools->conda ? tools->conda : "conda";
}

static const char *channels_of(const struct target *target, const struct order *order)
{
    const struct package *like =
        target->package ? target->package : graph_package(target->environment, "python");
    const char *channel = text_or(order->channel, like ? like->channel : NULL);
    if (text_matches_any(channel, "pkgs/* main anaconda defaults"))
        return "";
    return text_format(" -c %s%s", escape_for_shell(text_or(channel, "conda-forge")),
                       text_equal(channel, "pytorch") ? " -c nvidia" : "");
}

const char *conda_cuda_override(const struct target *target, const struct order *order)
{
    if (target->trace->gpu_host && target->trace->gpu_host->kernel_version)
        return "";
    const char *cuda = order->cuda;
    list_each (framework, &target->trace->frameworks)
        if (!cuda && text_equal(framework->environment, target->conda_prefix))
            cuda = framework->built_for_cuda;
    return cuda ? text_format("CONDA_OVERRIDE_CUDA=%s ", escape_for_shell(cuda)) : "";
}

static const char *command_for(const struct target *target, const char *verb)
{
    return text_format("%s %s -y -p %s", escape_for_shell(program_of(target)), verb,
                       escape_for_shell(target->conda_prefix));
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    struct buffer line = {0};
    buffer_format(&line, "%s --force", command_for(target, "remove"));
    return script_finish(script, &line, names);
}

static bool run(struct script *script, const struct target *target, const struct order *order,
                const char *command, const char *options)
{
    struct buffer line = {0};
    string_list words = {0};
    list_each (word, &order->wanted)
        list_push(&words, word);
    list_each (package, &order->held)
        list_push(&words, conda_pin(package));
    buffer_format(&line, "%s%s%s%s%s", conda_cuda_override(target, order), command,
                  channels_of(target, order), options,
                  order->flags & ORDER_ALONE ? " --no-deps" : "");
    return script_finish(script, &line, &words);
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    if (order->flags & ORDER_TRIAL)
        return run(script, target, order, command_for(target, "install --dry-run"), "");
    if (!(order->flags & ORDER_SAME))
        return run(script, target, order, command_for(target, "install"), "");
    /* An environment's files are hard links into the cache, so damage is in both. */
    struct script fresh = {0};
    list_push(&fresh.lines, "export CONDA_PKGS_DIRS=\"$(mktemp -d)\"");
    /* mamba's --force-reinstall removes the package, then fails unless its cache has it. */
    if (text_ends_with(program_of(target), "mamba"))
        run(&fresh, target, order,
            text_format("%s create --download-only -y -p \"$CONDA_PKGS_DIRS/env\"",
                        escape_for_shell(program_of(target))),
            "");
    run(&fresh, target, order, command_for(target, "install"), " --force-reinstall");
    list_push(&script->lines, text_format("( %s )", text_join(&fresh.lines, " && ")));
    return true;
}

const struct installer_row conda_installer = {serves, install, uninstall};
