#include "fix/installer.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/text.h"
#include "fix/fix.h"

#define DEFAULT_CHANNEL "conda-forge"

static const struct environment *used_environment(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && trace_environment(trace, framework->environment))
            return trace_environment(trace, framework->environment);
    list_each (environment, &trace->environments)
        if (environment->used)
            return environment;
    return NULL;
}

static const struct environment *environment_holding(const struct trace *trace, const char *site)
{
    list_each (environment, &trace->environments)
        if (strings_contain(&environment->site_packages, site))
            return environment;
    list_each (environment, &trace->environments)
        if (environment->user_site && text_equal(environment->user_site, site))
            return environment;
    return NULL;
}

/* One conda can manage any prefix. */
static const char *conda_program(const struct target *target)
{
    if (target->environment && target->environment->conda)
        return target->environment->conda;
    list_each (environment, &target->trace->environments)
        if (environment->conda)
            return environment->conda;
    const struct build_tools *tools = target->trace->build_tools;
    return tools && tools->conda ? tools->conda : "conda";
}

static const char *usual_channel(const struct trace *trace, const char *prefix)
{
    list_each (package, &trace->packages)
        if (text_equal(package->root, prefix) && text_equal(package->name, "python"))
            return package->channel;
    return NULL;
}

struct target target_for_wheels(struct target target)
{
    const struct environment *environment = target.environment;
    target.installer = INSTALLER_UNKNOWN;
    if (!environment || !environment->python)
        return target;
    if (environment->externally_managed && !target.user_site && !target.folder)
        return target;
    bool prefers_uv = environment->installer == INSTALLER_UV || !environment->has_pip;
    /* uv cannot install into the user site. */
    bool can_use_uv = environment->uv && !target.user_site;
    target.installer = prefers_uv && can_use_uv ? INSTALLER_UV : INSTALLER_PIP;
    return target;
}

static struct target target_of_wheel(const struct trace *trace, const struct package *package)
{
    struct target target = {.trace = trace};
    target.environment = environment_holding(trace, package->root);
    if (target.environment) {
        target.user_site = text_equal(target.environment->user_site, package->root);
    } else {
        target.environment = used_environment(trace);
        target.folder = package->root;
    }
    return target_for_wheels(target);
}

struct target target_of(const struct trace *trace, const struct package *package)
{
    struct target target = {.trace = trace};
    if (!package) {
        target.environment = used_environment(trace);
        if (!target.environment || target.environment->kind != ENVIRONMENT_CONDA)
            return target_for_wheels(target);
        target.prefix = target.environment->prefix;
        target.channel = usual_channel(trace, target.prefix);
    } else if (package->installer == INSTALLER_CONDA) {
        target.prefix = text_or(package->environment, package->root);
        target.environment = trace_environment(trace, target.prefix);
        target.channel = package->channel;
    } else if (package->installer == INSTALLER_PIP || package->installer == INSTALLER_UV) {
        return target_of_wheel(trace, package);
    }
    target.installer = target.prefix ? INSTALLER_CONDA : INSTALLER_UNKNOWN;
    return target;
}

static void add_words(struct buffer *line, const string_list *words)
{
    list_each (word, words)
        buffer_format(line, " %s", escape_for_shell(word));
}

/* With no driver in sight, conda's solver would refuse CUDA builds or swap them for CPU ones. */
static void add_cuda_override(struct buffer *line, const struct target *target)
{
    if (target->trace->gpu_host && target->trace->gpu_host->kernel_version)
        return;
    const char *cuda = target->assumed_cuda;
    list_each (framework, &target->trace->frameworks)
        if (!cuda && text_equal(framework->environment, target->prefix))
            cuda = framework->built_for_cuda;
    if (cuda)
        buffer_format(line, "CONDA_OVERRIDE_CUDA=%s ", escape_for_shell(cuda));
}

static void start_conda(struct buffer *line, const struct target *target, const char *verb)
{
    buffer_format(line, "%s %s -y -p %s", escape_for_shell(conda_program(target)), verb,
                  escape_for_shell(target->prefix));
}

static void start_pip(struct buffer *line, struct finding *finding, const struct target *target,
                      const char *verb)
{
    const struct environment *environment = target->environment;
    const char *python = escape_for_shell(environment->python);
    if (target->installer == INSTALLER_UV) {
        buffer_format(line, "%s pip %s --python %s", escape_for_shell(environment->uv), verb,
                      python);
        return;
    }
    if (!environment->has_pip)
        fix_command(finding, "%s -m ensurepip", python);
    buffer_format(line, "%s -m pip %s", python, verb);
    if (environment->externally_managed && target->user_site)
        buffer_add(line, " --break-system-packages");
}

static void add_channels(struct buffer *line, const char *channel)
{
    if (text_matches_any(channel, "pkgs/* main anaconda defaults"))
        return;
    buffer_format(line, " -c %s", escape_for_shell(text_or(channel, DEFAULT_CHANNEL)));
    if (text_equal(channel, "pytorch"))
        buffer_add(line, " -c nvidia");
}

static void remove_first(struct finding *finding, const struct target *target,
                         const string_list *pins)
{
    string_list names = {0};
    list_each (pin, pins)
        list_push(&names, text_or(text_before(pin, "="), pin));
    target_uninstall(finding, target, &names);
}

bool target_install(struct finding *finding, const struct target *target, unsigned flags,
                    const string_list *words)
{
    struct buffer line = {0};
    if (target->installer == INSTALLER_UNKNOWN)
        return false;
    if (target->installer == INSTALLER_CONDA) {
        /* mamba's --force-reinstall removes the package, then fails unless its cache has it. */
        if ((flags & INSTALL_AGAIN) && text_ends_with(conda_program(target), "mamba")) {
            remove_first(finding, target, words);
            flags &= ~(unsigned)INSTALL_AGAIN;
        }
        /* An environment's files are hard links into the cache, so damage is in both. */
        if (flags & INSTALL_FRESH)
            buffer_add(&line, "CONDA_PKGS_DIRS=\"$(mktemp -d)\" ");
        add_cuda_override(&line, target);
        start_conda(&line, target, "install");
        add_channels(&line, target->channel);
    } else {
        start_pip(&line, finding, target, "install");
        if (target->user_site)
            buffer_add(&line, " --user");
        if (target->folder)
            buffer_format(&line, " --upgrade --target %s", escape_for_shell(target->folder));
        if (flags & INSTALL_FRESH)
            buffer_add(&line, " --no-cache-dir");
    }
    if (flags & INSTALL_AGAIN)
        buffer_add(&line, " --force-reinstall");
    if (flags & INSTALL_ALONE)
        buffer_add(&line, " --no-deps");
    add_words(&line, words);
    fix_command(finding, "%s", buffer_text(&line));
    return true;
}

bool target_uninstall(struct finding *finding, const struct target *target,
                      const string_list *names)
{
    struct buffer line = {0};
    if (target->installer == INSTALLER_UNKNOWN || target->folder)
        return false;
    if (target->installer == INSTALLER_CONDA) {
        start_conda(&line, target, "remove");
        buffer_add(&line, " --force");
    } else {
        start_pip(&line, finding, target, "uninstall");
        if (target->installer == INSTALLER_PIP)
            buffer_add(&line, " -y");
    }
    add_words(&line, names);
    fix_command(finding, "%s", buffer_text(&line));
    return true;
}

const char *package_pin(const struct package *package)
{
    if (!package->version)
        return package->name;
    if (package->installer == INSTALLER_CONDA && package->build)
        return text_format("%s=%s=%s", package->name, package->version, package->build);
    return text_format("%s==%s", package->name, package->version);
}

void words_add_torch_index(string_list *words, const char *flavor)
{
    list_push(words, "--index-url");
    list_push(words, text_format("https://download.pytorch.org/whl/%s", flavor));
}
