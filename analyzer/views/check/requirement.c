#include "views/check/requirement.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "blame/ending.h"
#include "knowledge/components.h"
#include "views/libraries.h"
#include "views/wording.h"
#include "words/owners.h"

#define NO_JIT "no-jit"

enum {
    LONGEST_VERSION_PART = 9,
    OLDEST_DRIVER_BRANCH = 100, /* a smaller number is a version of CUDA, typed by mistake */
};

struct relation {
    const char *sign;
    bool less, equal, greater; /* which loaded versions it accepts */
    const char *before, *after;
};

/* A longer sign comes before the one that it starts with. */
static const struct relation relations[] = {
    {">=", false, true, true, "", " or later"},
    {"<=", true, true, false, "", " or earlier"},
    {"==", false, true, false, "", ""},
    {"!=", true, false, true, "other than ", ""},
    {">", false, false, true, "later than ", ""},
    {"<", true, false, false, "earlier than ", ""},
    {"=", false, true, false, "", ""},
};

static bool is_version(const char *text)
{
    string_list parts = text_split(text, ".");
    list_each (part, &parts)
        if (!*part || part[strspn(part, "0123456789")] || strlen(part) > LONGEST_VERSION_PART)
            return false;
    return true;
}

static const char *parse_version(struct requirement *requirement, const char *rest)
{
    array_each (relation, relations)
        if (!requirement->relation && text_starts_with(rest, relation->sign))
            requirement->relation = relation;
    if (!requirement->relation)
        return "compare with =, >=, <=, >, < or !=";
    requirement->version = text_trim(rest + strlen(requirement->relation->sign));
    if (!is_version(requirement->version))
        return "a version is numbers with dots between them, such as 12.4";
    if (text_matches_any(requirement->library, "cuda driver libcuda libcuda.so*") &&
        version_part(requirement->version, 0) < OLDEST_DRIVER_BRANCH)
        return text_format("%s is the driver, whose versions look like 575.57. For the CUDA "
                           "runtime, write cudart%s",
                           requirement->library, rest);
    return NULL;
}

static const char *parse_source(struct requirement *requirement, const char *source)
{
    if (strchr(source, '/') || *source == '.' || *source == '~') {
        requirement->kind = REQUIRE_FOLDER;
        requirement->folder = source;
        return NULL;
    }
    string_list origins = {0};
    for (unsigned origin = 0; origin < origin_names.count; origin++)
        list_push(&origins, enum_name(&origin_names, origin));
    requirement->kind = REQUIRE_ORIGIN;
    requirement->origin = enum_value(&origin_names, source);
    if (strings_contain(&origins, source))
        return NULL;
    const char *nearest = text_nearest(source, &origins);
    return text_format("after @ comes a folder or an origin (%s)%s", text_join(&origins, ", "),
                       nearest ? text_format(". Did you mean %s?", nearest) : "");
}

struct requirement *requirement_parse(const char *text, const char **problem)
{
    struct requirement *requirement = NEW(struct requirement);
    requirement->text = text;
    *problem = NULL;
    size_t name_length = strcspn(text, "=<>!~@");
    const char *rest = text + name_length;
    requirement->library = text_trim(text_slice(text, name_length));
    if (text_equal(text, NO_JIT))
        requirement->kind = REQUIRE_NO_JIT;
    else if (!*rest || !*requirement->library)
        *problem = "write it as cudart=12.4, 'cudnn>=9.1' (quoted for the shell), cudart@conda, "
                   "cublas@/some/dir or " NO_JIT;
    else if (*rest == '@')
        *problem = parse_source(requirement, rest + 1);
    else
        *problem = parse_version(requirement, rest);
    return *problem ? NULL : requirement;
}

const char *requirement_wording(const struct requirement *requirement)
{
    switch (requirement->kind) {
    case REQUIRE_VERSION:
        return text_format("%s %s%s%s", requirement->library, requirement->relation->before,
                           requirement->version, requirement->relation->after);
    case REQUIRE_ORIGIN:
        return text_format("%s from %s", requirement->library,
                           enum_name(&origin_names, requirement->origin));
    case REQUIRE_FOLDER:
        return text_format("%s inside %s", requirement->library, requirement->folder);
    case REQUIRE_NO_JIT:
        break;
    }
    return "no library's GPU code falls back to PTX";
}

/* On as many components as were required. One that is unknown, and could decide, fails. */
static bool version_meets(const char *version, const struct requirement *requirement)
{
    const struct relation *relation = requirement->relation;
    for (int index = 0; version_part(requirement->version, index) >= 0; index++) {
        long loaded = version_part(version, index),
             wanted = version_part(requirement->version, index);
        if (loaded < 0)
            return index > 0 && wanted == 0 && relation->equal && relation->greater &&
                   version_part(requirement->version, index + 1) < 0;
        if (loaded != wanted)
            return loaded < wanted ? relation->less : relation->greater;
    }
    return relation->equal;
}

/* A CUDA library's soname gives its major version, but for those numbered 0 or 1 for good. */
static const char *known_version(const struct file *file)
{
    const char *major =
        version_truncate(library_name_version(text_or(file->soname, file->path)), 1);
    return file->version || !file->component || version_part(major, 0) <= 1 ? file->version : major;
}

static bool copy_meets(const struct trace *trace, const struct file *file,
                       const struct requirement *requirement)
{
    if (requirement->kind == REQUIRE_VERSION)
        return version_meets(known_version(file), requirement);
    if (requirement->kind == REQUIRE_ORIGIN)
        return trace_file(trace, file->path) && file->origin == requirement->origin;
    return path_is_inside(file->path, requirement->folder) ||
           path_is_inside(file->path, requirement->real_folder);
}

static const char *describe_copy(const struct trace *trace, const struct file *file)
{
    return text_format("%s from %s, at %s", text_or(known_version(file), "an unknown version"),
                       file->package ? words_origin_briefly(trace, file)
                                     : enum_name(&origin_names, file->origin),
                       file->path);
}

static const char *describe_absence(const struct trace *trace, const library_list *libraries,
                                    const char *name)
{
    list_each (load, &trace->loads)
        if (load->failed && load_is_named(trace, load, name))
            return text_format("none: it failed to load (%s)", wording_failure(load));
    list_each (library, libraries)
        if (library_is_named(library->file, name))
            return text_format("only a private copy, which does not count: %s",
                               library->file->path);
    file_list holders = libraries_with_static_runtime(trace, libraries);
    if (text_matches_any(name, "cudart libcudart*") && holders.count)
        return text_format("no shared copy; version %s is linked statically into %s",
                           text_or(holders.items[0]->static_cudart_version, "unknown"),
                           holders.items[0]->path);
    list_each (framework, &trace->frameworks)
        if (framework->imported && text_equal(framework->name, name))
            return text_format("no library of that name: %s is a Python package", name);
    const char *nearest = component_family(name) ? NULL : libraries_suggest(trace, name);
    return text_format("none: %s %s%s", name,
                       trace->gaps.count ? "was not seen to load" : "never loaded",
                       nearest ? text_format(". Did you mean %s?", nearest) : "");
}

static struct judgement judge_libraries(const struct requirement *requirement,
                                        const struct trace *trace)
{
    struct judgement judgement = {0};
    library_list libraries = libraries_of(trace);
    list_each (library, &libraries) {
        const struct file *file = library->file;
        if (library->repeats || library_is_private_copy(file->path) ||
            !load_is_named(trace, library->load, requirement->library))
            continue;
        string_list *list =
            copy_meets(trace, file, requirement) ? &judgement.meeting : &judgement.failing;
        list_push(list, describe_copy(trace, file));
    }
    if (!judgement.meeting.count && !judgement.failing.count)
        list_push(&judgement.failing, describe_absence(trace, &libraries, requirement->library));
    return judgement;
}

static bool fell_back_to_ptx(const struct gpu_module *module)
{
    bool tried_ptx =
        module->outcome == OUTCOME_FAILED && text_starts_with(module->chosen, "compute_");
    return !module->made_at_run_time &&
           (module->outcome == OUTCOME_JIT || module->outcome == OUTCOME_JIT_CACHED || tried_ptx);
}

static struct judgement judge_jit(const struct trace *trace)
{
    struct judgement judgement = {0};
    if (trace->run.kind == RUN_SNAPSHOT) {
        list_push(&judgement.failing, "unknown GPU code: `cudatrace pid` cannot see the JIT");
        return judgement;
    }
    struct map seen = {0};
    list_each (module, &ending_of(trace)->gpu_modules) {
        const char *line = text_format("%s PTX of %s%s", text_or(module->chosen, "the"),
                                       text_or(module->owner, "an unknown library"),
                                       module->observed ? "" : " (predicted)");
        if (fell_back_to_ptx(module) && map_add(&seen, line))
            list_push(&judgement.failing, line);
    }
    if (!judgement.failing.count)
        list_push(&judgement.meeting, trace->gpu_modules.count ? "no fatbin fell back to PTX"
                                                               : "no GPU code was loaded");
    return judgement;
}

struct judgement requirement_judge(const struct requirement *requirement, const struct trace *trace)
{
    return requirement->kind == REQUIRE_NO_JIT ? judge_jit(trace)
                                               : judge_libraries(requirement, trace);
}
