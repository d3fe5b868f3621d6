#include "facts/examine/scenes.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/inventory.h"
#include "facts/python/extension_folder.h"
#include "facts/search/failure.h"

struct scene {
    struct scene *parent;
    struct image *image;
    const struct environment *environment;
    struct python *python; /* of the first scene, which the others share as forks do */
    object_list objects;
    const struct holding *holding;
    struct process *process; /* once it is recorded */
};

struct scene *scene_of_start(struct image *image, const struct environment *environment)
{
    struct scene *scene = NEW(struct scene);
    *scene = (struct scene){.image = image, .environment = environment};
    scene->python = NEW(struct python);
    *scene->python = (struct python){.executable = environment->python,
                                     .version = environment->python_version,
                                     .prefix = environment->prefix,
                                     .environment = environment->prefix,
                                     .search_path = environment->package_folders};
    list_each (object, &image->objects)
        if (object->requester && object->binary != image->program->binary)
            list_push(&scene->objects, object);
    return scene;
}

struct scene *scene_after(struct scene *parent)
{
    struct scene *scene = NEW(struct scene);
    *scene = (struct scene){parent, parent->image, parent->environment, .python = parent->python};
    return scene;
}

void scene_close(struct scene *scene, const struct holding *holding, const attempt_list *attempts)
{
    scene->holding = holding;
    list_each (attempt, attempts)
        list_each (object, &attempt->linking.added)
            if (!object->removed)
                list_push(&scene->objects, object);
}

static struct load *add_load(const struct scene *scene, struct load fields)
{
    struct trace *trace = scene->image->model->trace;
    struct load *load = NEW(struct load);
    *load = fields;
    load->process = scene->process->id;
    load->time_ns = (int64_t)trace->loads.count;
    load->requester_inferred = true;
    if (load->path)
        describe_file(trace, load->path);
    list_push(&trace->loads, load);
    list_push(&scene->process->loads, load);
    return load;
}

static struct load load_of(const struct object *object)
{
    return (struct load){.kind = object->kind,
                         .name = object->name,
                         .requested_by = object->requester->binary->path,
                         .opened = object->opened,
                         .path = object->binary->path,
                         .found_by = object->found_by,
                         .tag_owner = object->tag_owner};
}

static void add_module(const struct scene *scene)
{
    const struct package *package = scene->holding->package;
    list_each (path, &scene->holding->binaries) {
        const char *folder = package_folder_of(path);
        if (!folder)
            continue;
        struct python_module *module = NEW(struct python_module);
        *module = (struct python_module){path_name(folder), path_join(folder, "__init__.py"),
                                         package ? package->record : NULL};
        list_push(&scene->python->modules, module);
        return;
    }
}

void scene_record(struct scene *scene)
{
    if (scene->process)
        return;
    if (scene->parent)
        scene_record(scene->parent);
    struct trace *trace = scene->image->model->trace;
    struct process *process = scene->process = trace_add_process(trace);
    process->rehearsed = true;
    process->forked = scene->parent != NULL;
    process->parent = scene->parent ? scene->parent->process->id : 0;
    process->executable = trace->examination->python_problem
                              ? scene->environment->python
                              : describe_file(trace, scene->image->program->binary->path)->path;
    process->directory = trace->run.directory;
    process->environment = trace->run.environment;
    process->started_ns = (int64_t)trace->loads.count;
    map_put(&inventory_of(trace)->environments, text_format("%d", process->id), scene->environment);
    if (scene->parent) {
        add_module(scene);
    } else {
        scene->python->process = process->id;
        list_push(&trace->pythons, scene->python);
    }
    list_each (object, &scene->objects)
        add_load(scene, load_of(object));
}

void scene_record_failure(struct scene *scene, const struct attempt *attempt)
{
    scene_record(scene);
    struct image *image = scene->image;
    struct load *request = add_load(scene, (struct load){
                                               .kind = LOAD_DLOPEN,
                                               .name = attempt->path,
                                               .requested_by = scene->process->executable,
                                               .opened = attempt->path,
                                               .path = image_binary(image, attempt->path)->path,
                                               .found_by = FOUND_BY_PATH,
                                               .failed = true,
                                           });
    list_each (object, &attempt->linking.added)
        if (object->kind != LOAD_DLOPEN)
            add_load(scene, load_of(object))->failed = true;
    struct history history = history_of(image->model, scene->process);
    request->diagnosis =
        failure_of_linking(&history, image, request, attempt->linking, &attempt->needs);
}
