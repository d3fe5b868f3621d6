#include "facts/python/project.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/python/environment_tools.h"
#include "formats/json_text.h"
#include "formats/requirements/pep508.h"
#include "formats/toml.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* Where manifests list what they depend on. In a key, % is a group's name and @ a package's;
 * without an @, the value is a list of requirements. */
static const struct {
    const char *key;
    const char *group;
    bool is_extra;
} listings[] = {
    {"project.dependencies", NULL, false},
    {"project.optional-dependencies.%", NULL, true},
    {"dependency-groups.%", NULL, false},
    {"tool.uv.dev-dependencies", "dev", false},
    {"tool.poetry.dependencies.@", NULL, false},
    {"tool.poetry.dev-dependencies.@", "dev", false},
    {"tool.poetry.group.%.dependencies.@", NULL, false},
    {"dependencies.@", NULL, false},
    {"pypi-dependencies.@", NULL, false},
    {"feature.%.dependencies.@", NULL, false},
    {"feature.%.pypi-dependencies.@", NULL, false},
};

static bool key_matches(const char *key, const char *pattern, struct dependency *found)
{
    string_list parts = text_words(key, "."), wanted = text_words(pattern, ".");
    if (parts.count < wanted.count)
        return false;
    list_each (part, &wanted) {
        if (*part == '%')
            found->group = parts.items[part_index];
        else if (*part == '@')
            found->name = parts.items[part_index];
        else if (!text_equal(part, parts.items[part_index]))
            return false;
    }
    return true;
}

static void add_dependency(struct project *project, struct dependency found, const char *name)
{
    struct dependency *dependency = NEW(struct dependency);
    *dependency = found;
    dependency->name = package_name_normalize(name);
    if (name)
        list_push(&project->dependencies, dependency);
}

static void read_dependencies(struct project *project)
{
    toml_entry_list entries = toml_outline(disk_read(project->manifest, NULL));
    list_each (entry, &entries)
        array_each (listing, listings) {
            struct dependency found = {.group = listing->group, .is_extra = listing->is_extra};
            const char *key = text_or(text_after(entry->key, "tool.pixi."), entry->key);
            if (!key_matches(key, listing->key, &found))
                continue;
            if (found.name)
                add_dependency(project, found, found.name);
            else
                list_each (requirement, &entry->strings)
                    add_dependency(project, found, pep508_parse(requirement).name);
        }
}

static const char *nearest_with(const char *folder, const char *name)
{
    while (folder && !disk_is_file(path_join(folder, name)))
        folder = folder_above(folder);
    return folder;
}

static const char *pixi_manifest(struct trace *trace, const struct environment *environment)
{
    (void)trace;
    json_t *record = json_text_read(path_join(environment->prefix, "conda-meta/pixi"));
    const char *manifest = json_text_member(record, "manifest_path");
    json_decref(record);
    return manifest;
}

/* In a workspace, the member that the command was run in. */
static const char *uv_manifest(struct trace *trace, const struct environment *environment)
{
    const char *named = variables_get(&trace->run.environment, "UV_PROJECT_ENVIRONMENT");
    const char *directory = trace->run.directory;
    const char *root = nearest_with(named ? directory : environment->prefix, "uv.lock");
    if (!root ||
        !text_equal(disk_real_path(path_join(root, text_or(named, ".venv"))), environment->prefix))
        return NULL;
    const char *member = nearest_with(directory, "pyproject.toml");
    bool is_member = path_is_inside(member, root) &&
                     text_contains(disk_read(path_join(root, "uv.lock"), NULL),
                                   text_format(" = \"%s\" }", path_relative(member, root)));
    return path_join(is_member ? member : root, "pyproject.toml");
}

/* Poetry keeps its environments elsewhere, and also fills whichever one is active. */
static const char *poetry_manifest(struct trace *trace, const struct environment *environment)
{
    const char *root = text_or(nearest_with(environment->prefix, "poetry.lock"),
                               nearest_with(trace->run.directory, "poetry.lock"));
    if (!root)
        return NULL;
    string_list marks =
        inventory_expand(trace, list_first(&environment->site_packages), "*.dist-info/INSTALLER");
    list_each (mark, &marks)
        if (strcasestr(text_or(disk_read(mark, NULL), ""), "poetry"))
            return path_join(root, "pyproject.toml");
    return NULL;
}

static const struct {
    const char *tool;
    const char *(*manifest_of)(struct trace *trace, const struct environment *environment);
} tools[] = {{"pixi", pixi_manifest}, {"poetry", poetry_manifest}, {"uv", uv_manifest}};

struct project *project_of(struct trace *trace, const struct environment *environment)
{
    array_each (tool, tools) {
        const char *manifest = tool->manifest_of(trace, environment);
        if (!manifest || !disk_is_file(manifest))
            continue;
        struct project *project = NEW(struct project);
        project->tool = tool->tool;
        project->manifest = manifest;
        project->program = environment_find_program(trace, environment, tool->tool);
        read_dependencies(project);
        return project;
    }
    return NULL;
}
