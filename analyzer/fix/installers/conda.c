/* conda, mamba and micromamba. */
#include "fix/installers/installer.h"

/* One conda can manage any prefix. */
static const char *program_of(const struct target *target)
{
    const struct environment *any = first_of(home, target->trace->environments, home->conda);
    const char *program = maybe(target->environment, conda) ?: maybe(any, conda);
    return program ?: text_or(maybe(target->trace->build_tools, conda), "conda");
}

static const char *channels_of(const struct target *target, const struct order *order)
{
    const struct package *like = target->package ?: graph_package(target->environment, "python");
    const char *channel = text_or(order->channel, maybe(like, channel));
    if (text_matches_any(channel, "pkgs/* main anaconda defaults"))
        return "";
    return text_format(" -c %s%s", escape_for_shell(text_or(channel, "conda-forge")),
                       text_equal(channel, "pytorch") ? " -c nvidia" : "");
}

const char *conda_cuda_override(const struct target *target, const struct order *order)
{
    const char *cuda = order->cuda;
    list_each (framework, &target->trace->frameworks)
        if (!cuda && text_equal(framework->environment, target->conda_prefix))
            cuda = framework->built_for_cuda;
    bool is_needed = cuda && !maybe(target->trace->gpu_host, kernel_version);
    return is_needed ? text_format("CONDA_OVERRIDE_CUDA=%s ", escape_for_shell(cuda)) : "";
}

static const char *install_line(const struct target *target, const struct order *order,
                                const char *verb, const char *prefix, const char *options)
{
    return text_format("%s%s %s -y -p %s%s%s%s %s", conda_cuda_override(target, order),
                       escape_for_shell(program_of(target)), verb, prefix,
                       channels_of(target, order), options,
                       order->flags & ORDER_ALONE ? " --no-deps" : "",
                       escape_words_for_shell(order_words(order, conda_pin)));
}

/* An environment's files are hard links into the cache, so damage is in both. */
static void reinstall(const struct target *target, const struct order *order, const char *prefix)
{
    string_list parts = {0};
    list_push(&parts, "export CONDA_PKGS_DIRS=\"$(mktemp -d)\"");
    /* mamba's --force-reinstall removes the package, then fails unless its cache has it. */
    if (text_ends_with(program_of(target), "mamba"))
        list_push(&parts, install_line(target, order, "create --download-only",
                                       "\"$CONDA_PKGS_DIRS/env\"", ""));
    list_push(&parts, install_line(target, order, "install", prefix, " --force-reinstall"));
    script_run(target->script, "( %s )", text_join(&parts, " && "));
}

bool conda_installer(const struct target *target, const struct order *order)
{
    if (!target->conda_prefix)
        return false;
    const char *prefix = escape_for_shell(target->conda_prefix);
    if (order->flags & ORDER_REMOVE)
        script_run(target->script, "%s remove -y -p %s --force %s",
                   escape_for_shell(program_of(target)), prefix,
                   escape_words_for_shell(order->wanted));
    else if (order->flags & ORDER_TRIAL)
        list_push(&target->script->lines,
                  install_line(target, order, "install --dry-run", prefix, ""));
    else if (order->flags & ORDER_SAME)
        reinstall(target, order, prefix);
    else
        list_push(&target->script->lines, install_line(target, order, "install", prefix, ""));
    return true;
}
