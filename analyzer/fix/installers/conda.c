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

bool conda_installer(const struct target *target, const struct order *order)
{
    if (!target->conda_prefix)
        return false;
    const char *program = escape_for_shell(program_of(target)),
               *prefix = escape_for_shell(target->conda_prefix);
    const char *conda = text_format("%s%s", conda_cuda_override(target, order), program);
    const char *channels = channels_of(target, order);
    const char *words = text_format("%s%s", order->flags & ORDER_ALONE ? "--no-deps " : "",
                                    escape_words_for_shell(order_words(order, conda_pin)));
    /* mamba's --force-reinstall removes the package, then fails unless its cache has it. */
    const char *fetch =
        text_format("%s create --download-only -y -p \"$CONDA_PKGS_DIRS/env\"%s %s && ", conda,
                    channels, words);
    if (order->flags & ORDER_REMOVE)
        script_run(target->script, "%s remove -y -p %s --force %s", program, prefix, words);
    else if ((order->flags & ORDER_TRIAL) || !(order->flags & ORDER_SAME))
        script_run(target->script, "%s install%s -y -p %s%s %s", conda,
                   order->flags & ORDER_TRIAL ? " --dry-run" : "", prefix, channels, words);
    else /* An environment's files are hard links into the cache, so damage is in both. */
        script_run(target->script,
                   "( export CONDA_PKGS_DIRS=\"$(mktemp -d)\" && %s%s install -y -p %s%s "
                   "--force-reinstall %s )",
                   text_ends_with(program_of(target), "mamba") ? fetch : "", conda, prefix,
                   channels, words);
    return true;
}
