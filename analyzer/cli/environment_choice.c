#include "cli/environment_choice.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "os/disk.h"
#include "os/subprocess.h"

enum {
    VERSION_TIMEOUT_MS = 60000,
};

/* Where uv, poetry and pixi keep a project's, and where images keep theirs. */
static const char *const usual_places[] = {".venv", "venv", ".pixi/envs/default", "opt/venv",
                                           "opt/conda"};

static bool is_environment(const char *prefix)
{
    return disk_is_file(path_join(prefix, "pyvenv.cfg")) || prefix_is_conda(prefix);
}

static const char *environment_under(const char *folder)
{
    array_each (place, usual_places)
        if (is_environment(path_join(folder, *place)))
            return path_join(folder, *place);
    return NULL;
}

static bool is_project(const char *folder)
{
    return disk_is_file(path_join(folder, "pyproject.toml")) ||
           disk_is_file(path_join(folder, "pixi.toml"));
}

/* That of the working folder, or of the nearest project around it. */
static const char *environment_of_project(void)
{
    const char *folder = disk_real_path(".");
    const char *found = folder ? environment_under(folder) : NULL;
    while (folder && !found && !is_project(folder))
        folder = folder_above(folder);
    return found || !folder ? found : environment_under(folder);
}

/* conda's base is active in most shells without anyone having chosen it. */
static bool was_activated(const char *python)
{
    const char *prefix = path_parent(path_parent(python));
    return prefix && is_environment(prefix) && !disk_is_directory(path_join(prefix, "condabin"));
}

static const char *default_choice(void)
{
    const char *python = text_or(disk_find_program("python", getenv("PATH")),
                                 disk_find_program("python3", getenv("PATH")));
    const char *project = was_activated(python) ? NULL : environment_of_project();
    if (project)
        complain("examining %s, which is not activated", project);
    if (!project && !python)
        die("there is no python or python3 on PATH: activate an environment, or name its Python, "
            "as in `cudatrace doctor ENV/bin/python`");
    return text_or(project, python);
}

/* Any other program would be handed the probe as its -c argument. An interpreter that cannot even
 * start is what the doctor is for, so one that says nothing passes on its name. */
static void require_python_3(const char *python)
{
    if (access(python, X_OK) != 0) {
        int error = errno;
        if (is_environment(path_parent(path_parent(python))))
            complain("`cudatrace doctor --static` examines an environment without running it");
        errno = error;
        die_errno("cannot run %s", python);
    }
    int status = 0;
    const char *version = subprocess_output((const char *const[]){python, "--version", NULL},
                                            VERSION_TIMEOUT_MS, &status);
    bool is_broken = status != 0 && text_starts_with(path_name(python), "python");
    if (!text_starts_with(version, "Python 3.") && !is_broken)
        die("%s is not a Python 3 interpreter", python);
}

/* The `python` of pyenv or asdf is a script that chooses one. With -S that reads no package. */
static const char *behind_shim(const char *path)
{
    if (!text_ends_with(path_parent(path), "/shims"))
        return path;
    const char *const command[] = {path, "-IS", "-c", "import sys; print(sys.executable)", NULL};
    int status = 0;
    const char *python = subprocess_output(command, VERSION_TIMEOUT_MS, &status);
    return python && status == 0 ? text_trim(python) : path;
}

const char *environment_choose(const char *argument, bool must_run)
{
    if (text_matches_any(argument, "*.py *.ipynb"))
        die("%s is a program, not an interpreter: trace it with `cudatrace python %s`", argument,
            escape_for_shell(argument));
    const char *path = argument ? argument : default_choice();
    if (!text_contains(path, "/") && !is_environment(path))
        path = text_or(disk_find_program(path, getenv("PATH")), path);
    if (disk_is_directory(path) && !is_environment(path))
        path = text_or(environment_under(path), path);
    if (!must_run)
        return behind_shim(path);
    const char *python = disk_is_directory(path) ? path_join(path, "bin/python") : path;
    python = text_contains(python, "/") ? python : text_format("./%s", python);
    require_python_3(python);
    return python;
}
