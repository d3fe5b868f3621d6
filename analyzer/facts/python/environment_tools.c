#include "facts/python/environment_tools.h"

#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/inventory.h"
#include "facts/python/project.h"
#include "os/disk.h"

#define CONDA_PROGRAMS "conda mamba micromamba"

static const char *run_variable(const struct trace *trace, const char *name)
{
    return variables_get(&trace->run.environment, name);
}

static void add_if_executable(string_list *programs, const char *path)
{
    if (text_starts_with(path, "/") && disk_is_file(path) && access(path, X_OK) == 0)
        list_push(programs, path);
}

/* The program in the last command that changed the environment, as it was typed. */
static const char *last_conda_program(const char *prefix)
{
    const char *program = NULL;
    string_list lines = text_lines(disk_read(path_join(prefix, "conda-meta/history"), NULL));
    list_each (line, &lines)
        program = text_or(text_before(text_after(line, "# cmd: "), " "), program);
    return text_matches_any(path_name(program), CONDA_PROGRAMS) ? program : NULL;
}

/* Any of the three can change any environment: the one that the user has used on it goes first. */
static const char *find_conda(struct trace *trace, const struct environment *environment)
{
    string_list programs = {0}, names = text_words(CONDA_PROGRAMS, " ");
    const char *last = last_conda_program(environment->prefix);
    add_if_executable(&programs, run_variable(trace, "CONDA_EXE"));
    add_if_executable(&programs, run_variable(trace, "MAMBA_EXE"));
    list_each (name, &names)
        add_if_executable(&programs, disk_find_program(name, run_variable(trace, "PATH")));
    string_list in_base =
        inventory_expand(trace, environment->base, "bin/conda bin/mamba bin/micromamba");
    list_each (program, &in_base)
        add_if_executable(&programs, program);
    add_if_executable(&programs, last);
    list_each (program, &programs)
        if (text_equal(path_name(program), path_name(last)))
            return program;
    return list_first(&programs);
}

const char *environment_find_program(const struct trace *trace,
                                     const struct environment *environment, const char *name)
{
    string_list programs = {0}, folders = text_words(".local .cargo .pixi", " ");
    add_if_executable(&programs, disk_find_program(name, run_variable(trace, "PATH")));
    add_if_executable(&programs, text_format("%s/bin/%s", environment->prefix, name));
    list_each (folder, &folders)
        add_if_executable(&programs,
                          path_join(trace->run.home, text_format("%s/bin/%s", folder, name)));
    return list_first(&programs);
}

static bool has_pip_in(const char *site)
{
    return site && disk_is_file(path_join(site, "pip/__init__.py"));
}

/* PEP 668. A virtual environment is exempt, and has no standard library of its own. */
static bool is_externally_managed(const struct environment *environment)
{
    const char *version = version_truncate(environment->python_version, 2);
    const char *marker = text_format("python%s/EXTERNALLY-MANAGED", text_or(version, ""));
    return disk_is_file(text_format("%s/lib/%s", environment->prefix, marker)) ||
           disk_is_file(text_format("%s/lib64/%s", environment->prefix, marker));
}

void environment_find_tools(struct trace *trace, struct environment *environment)
{
    environment->has_pip = has_pip_in(environment->user_site);
    list_each (site, &environment->site_packages)
        environment->has_pip |= has_pip_in(site);
    environment->externally_managed = is_externally_managed(environment);
    environment->uv = environment_find_program(trace, environment, "uv");
    environment->project = project_of(trace, environment);
    environment->installer = environment->kind == ENVIRONMENT_UV ? INSTALLER_UV : INSTALLER_PIP;
    if (environment->kind == ENVIRONMENT_CONDA) {
        environment->installer = INSTALLER_CONDA;
        environment->conda = find_conda(trace, environment);
    }
}
