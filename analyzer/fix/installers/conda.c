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

static void start(struct buffer *line, const struct target *target, const char *verb)
{
    buffer_format(line, "%s %s -y -p %s", escape_for_shell(program_of(target)), verb,
                  escape_for_shell(target->conda_prefix));
}

static bool uninstall(struct script *script, const struct target *target, const string_list *names)
{
    struct buffer line = {0};
    start(&line, target, "remove");
    buffer_add(&line, " --force");
    return script_finish(script, &line, names);
}

static bool install(struct script *script, const struct target *target, const struct order *order)
{
    struct buffer line = {0};
    string_list words = {0}, names = {0};
    list_each (word, &order->wanted) {
        list_push(&words, word);
        list_push(&names, text_or(text_before(word, "="), word));
    }
    list_each (package, &order->held)
        list_push(&words, conda_pin(package));
    /* mamba's --force-reinstall removes the package, then fails unless its cache has it. */
    bool is_again = order->flags & ORDER_AGAIN;
    bool removes_first = is_again && text_ends_with(program_of(target), "mamba");
    if (removes_first && !(order->flags & ORDER_TRIAL))
        uninstall(script, target, &names);
    /* An environment's files are hard links into the cache, so damage is in both. */
    if (order->flags & ORDER_SAME)
        buffer_add(&line, "CONDA_PKGS_DIRS=\"$(mktemp -d)\" ");
    buffer_add(&line, conda_cuda_override(target, order));
    start(&line, target, order->flags & ORDER_TRIAL ? "install --dry-run" : "install");
    buffer_add(&line, channels_of(target, order));
    if (is_again && !removes_first)
        buffer_add(&line, " --force-reinstall");
    if (order->flags & ORDER_ALONE)
        buffer_add(&line, " --no-deps");
    return script_finish(script, &line, &words);
}

const struct installer_row conda_installer = {serves, install, uninstall};
