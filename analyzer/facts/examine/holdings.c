#include "facts/examine/holdings.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/packages/contents.h"
#include "facts/python/extension_folder.h"
#include "graph/graph.h"
#include "knowledge/frameworks.h"
#include "os/disk.h"

static string_list binaries_of(struct trace *trace, const struct package *package)
{
    if (package->checkout)
        return package_libraries(package->checkout);
    string_list paths = {0};
    content_list contents =
        package->has_binaries ? contents_of(trace, package, NULL) : (content_list){0};
    list_each (content, &contents)
        if (text_contains(content->path, ".so") && content_is_binary(content->path))
            list_push(&paths, path_normalize(path_join(package->site, content->path)));
    return paths;
}

static void add_holding(holding_list *holdings, const struct environment *environment,
                        struct holding holding, const string_list *paths)
{
    list_each (path, paths)
        if (!library_is_for_other_python(path, environment->python_version) && disk_is_file(path))
            list_push(&holding.binaries, path);
    if (!holding.binaries.count)
        return;
    struct holding *kept = NEW(struct holding);
    *kept = holding;
    list_push(holdings, kept);
}

static const struct framework *framework_named(const framework_list *frameworks, const char *name)
{
    list_each (framework, frameworks)
        if (text_equal(framework->name, name))
            return framework;
    return NULL;
}

/* A framework's package counts unless another copy, or its CPU twin, has taken its place. */
static bool is_displaced(const struct package *package, const struct framework *framework)
{
    return framework &&
           (!framework->package || (framework->cpu_only && text_ends_with(package->name, "gpu")));
}

holding_list holdings_of(struct trace *trace, const struct environment *environment,
                         const framework_list *frameworks)
{
    holding_list holdings = {0};
    list_each (package, &environment->packages) {
        const struct framework_kind *kind = framework_kind_of_package(package->name);
        const char *framework = kind ? kind->name : NULL;
        if (!package->site || package->removed ||
            is_displaced(package, framework_named(frameworks, framework)) ||
            graph_package(environment, package->name) != package)
            continue;
        string_list paths = binaries_of(trace, package);
        struct holding holding = {.package = package,
                                  .framework = framework,
                                  .only_serves = strings_contain(&package->modules, "nvidia")};
        add_holding(&holdings, environment, holding, &paths);
    }
    list_each (framework, frameworks) {
        string_list paths =
            framework->package ? (string_list){0} : package_libraries(framework->directory);
        add_holding(&holdings, environment, (struct holding){.framework = framework->name}, &paths);
    }
    return holdings;
}

const struct holding *holding_of(const holding_list *holdings, const struct package *package)
{
    list_each (holding, holdings)
        if (package && holding->package == package)
            return holding;
    return NULL;
}
