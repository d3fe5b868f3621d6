#include "graph/imports.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "graph/errors.h"
#include "trace/torch.h"

struct collector {
    const struct trace *trace;
    import_list imports;
    struct map locations;
};

static void note_use(struct map *records, const struct package *package)
{
    if (package)
        map_add(records, package->record);
}

const char *module_of_file(const char *path)
{
    if (!text_ends_with(path, ".py") && !text_ends_with(path, ".pyi") &&
        !text_ends_with(path, ".so"))
        return NULL;
    const char *stem = text_before(path, ".");
    return text_replace(text_ends_with(stem, "/__init__") ? path_parent(stem) : stem, "/", ".");
}

static const char *location_of(const struct trace *trace, const char *file)
{
    return graph_real_path(trace, text_ends_with(file, "/__init__.py") ? path_parent(file) : file);
}

static const char *name_at(const char *location)
{
    return text_or(text_before(path_name(location), "."), path_name(location));
}

static void add_import(struct collector *collector, int process, const char *location,
                       const char *record)
{
    const struct trace *trace = collector->trace;
    const struct environment *environment =
        map_has(&collector->locations, location) ? NULL : graph_environment(trace, process);
    if (!environment || !map_add(&collector->locations, location))
        return;
    struct import *import = NEW(struct import);
    *import = (struct import){
        .name = name_at(location),
        .location = location,
        .place = environment_place_of(environment, path_parent(location)),
        .process = process,
        .environment = environment,
        .package = record ? trace_package(trace, record) : graph_path_owner(trace, location),
        .framework = trace_framework_at(trace, location),
    };
    list_push(&collector->imports, import);
}

/* Python forgets a module that fails, and only the traceback has it. The first frame is the script.
 */
static void add_failed_imports(struct collector *collector, const struct raised *error)
{
    const struct environment *environment =
        trace_environment(collector->trace, error->python->environment);
    list_each (frame, &error->frames) {
        const char *location = location_of(collector->trace, frame->file);
        if (frame_index > 0 && text_equal(frame->function, "<module>") && environment && location &&
            strings_contain(&environment->package_folders, path_parent(location)))
            add_import(collector, error->python->process, location, NULL);
    }
}

static struct collector collect_imports(const struct trace *trace)
{
    struct collector collector = {.trace = trace};
    list_each (python, &trace->pythons)
        list_each (framework, &trace->frameworks)
            if (framework->imported && text_equal(framework->environment, python->environment))
                add_import(&collector, python->process, framework->directory, framework->package);
    list_each (extension, &trace->extensions)
        add_import(&collector, extension->process, extension->location, extension->package);
    struct map files = {0};
    list_each (python, &trace->pythons)
        list_each (module, &python->modules) {
            if (!module->file || !map_add(&files, module->file))
                continue;
            const char *location = location_of(trace, module->file);
            if (text_equal(name_at(location), module->name))
                add_import(&collector, python->process, location, module->package);
        }
    raised_list errors = errors_raised(trace);
    list_each (error, &errors)
        add_failed_imports(&collector, error);
    return collector;
}

import_list imports_of(const struct trace *trace)
{
    return collect_imports(trace).imports;
}

import_list imports_within_reach(const struct trace *trace)
{
    struct collector collector = collect_imports(trace);
    list_each (misnamed, &trace->misnamed_modules) {
        const char *location = misnamed->path;
        for (const char *dot = misnamed->name; (dot = strchr(dot, '.')); dot++)
            location = path_parent(location);
        add_import(&collector, misnamed->process, location, NULL);
    }
    struct map seen = {0};
    list_each (import, &collector.imports)
        note_use(&seen, import->package);
    list_each (package, &trace->packages)
        if (trace->run.kind == RUN_DOCTOR && package->site && package->modules.count &&
            !map_has(&seen, package->record) &&
            graph_package(package->seen_from, package->name) == package)
            add_import(&collector, 0, path_join(package->site, package->modules.items[0]),
                       package->record);
    return collector.imports;
}

struct import import_hidden(const struct trace *trace, const struct import *import)
{
    const struct environment *environment = import->environment;
    struct import own = {import->name, NULL, PLACE_ENVIRONMENT, import->process,
                         .environment = environment};
    list_each (framework, &trace->frameworks)
        if (!own.location && import->framework && !framework->imported &&
            framework->place == PLACE_ENVIRONMENT && text_equal(framework->name, import->name) &&
            text_equal(framework->environment, environment->prefix)) {
            own.location = framework->directory;
            own.package = trace_package(trace, framework->package);
            own.framework = framework;
        }
    list_each (extension, &trace->extensions)
        if (!own.location && extension->hidden &&
            text_equal(extension->location, import->location)) {
            own.location = extension->hidden->directory;
            own.package = trace_package(trace, extension->hidden->package);
        }
    /* A package may take the place of a module of the standard library, or be linked from a cache.
     */
    bool is_outside = import->place != PLACE_ENVIRONMENT &&
                      strings_contain(&environment->package_folders, path_parent(import->location));
    list_each (site, &environment->site_packages)
        if (!own.location && is_outside &&
            (own.package = graph_path_owner(trace, path_join(site, import->name))) &&
            !own.package->editable)
            own.location = path_join(site, import->name);
    return own;
}

struct map packages_in_use(const struct trace *trace)
{
    struct map records = {0};
    import_list imports = imports_of(trace);
    list_each (import, &imports)
        note_use(&records, import->package);
    list_each (load, &trace->loads)
        note_use(&records, trace_owner(trace, load->path));
    raised_list errors = errors_raised(trace);
    list_each (error, &errors)
        list_each (frame, &error->frames)
            note_use(&records, graph_path_owner(trace, frame->file));
    return records;
}
