#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/traces.h"
#include "os/disk.h"
#include "store/store.h"
#include "views/check/gate.h"

enum {
    OPTION_REQUIRE = OPTION_FIRST_OWN,
    OPTION_FAIL_ON,
    OPTION_IGNORE,
};

static const struct option check_options[] = {
    {"require", required_argument, NULL, OPTION_REQUIRE},
    {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
    {"ignore", required_argument, NULL, OPTION_IGNORE},
    {0},
};

/* A trace has real paths. The folder may be on another machine, so it need not exist here. */
static void resolve_folder(struct requirement *requirement)
{
    const char *folder = requirement->folder;
    const char *in_home = path_relative(folder, "~");
    if (in_home && getenv("HOME"))
        folder = path_join(getenv("HOME"), in_home);
    requirement->real_folder = disk_real_path(folder);
    requirement->folder = path_normalize(path_join(disk_real_path("."), folder));
}

static struct requirement *parse_requirement(const char *text)
{
    const char *problem;
    struct requirement *requirement = requirement_parse(text, &problem);
    if (!requirement)
        command_misused(&check_command, "bad requirement '%s': %s", text, problem);
    if (requirement->kind == REQUIRE_FOLDER)
        resolve_folder(requirement);
    return requirement;
}

static enum severity parse_severity(const char *name)
{
    if (text_equal(name, severity_name(SEVERITY_WARNING)))
        return SEVERITY_WARNING;
    if (!text_equal(name, severity_name(SEVERITY_ERROR)))
        command_misused(&check_command, "--fail-on takes error or warning, not '%s'", name);
    return SEVERITY_ERROR;
}

static const char *parse_finding_id(const char *id)
{
    string_list ids = rules_finding_ids();
    if (strings_contain(&ids, id))
        return id;
    const char *nearest = text_nearest(id, &ids);
    if (nearest)
        command_misused(&check_command, "no finding has the id '%s'. Did you mean %s?", id,
                        nearest);
    command_misused(&check_command, "no finding has the id '%s': the ids are %s", id,
                    text_join(&ids, ", "));
}

static void take_trace(void *gate, const struct trace *trace)
{
    gate_add(gate, trace);
}

static void take_problem(void *gate, const char *problem)
{
    gate_add_unread(gate, problem);
}

static int run_check(int argc, char **argv)
{
    struct output_options options = {0};
    struct gate_terms terms = {.fail_on = SEVERITY_ERROR};
    for (int code; (code = command_next_option(&check_command, argc, argv, &options)) != -1;) {
        if (code == OPTION_REQUIRE)
            list_push(&terms.requirements, parse_requirement(optarg));
        else if (code == OPTION_FAIL_ON)
            terms.fail_on = parse_severity(optarg);
        else
            list_push(&terms.ignored_ids, parse_finding_id(optarg));
    }
    struct found_traces found = store_find(argc - optind, argv + optind);
    struct gate *gate = gate_create(&terms, output_open(&options, stdout));
    size_t read = traces_visit(&found, &(struct trace_visitor){take_trace, take_problem, gate});
    bool passed = read && gate_print(gate);
    return read < found.paths.count ? EXIT_BAD_INPUT : passed ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}

const struct command check_command = {
    .name = "check",
    .synopsis = "[OPTION]... [TRACE or DIR...]",
    .summary = "Passes or fails traces against your requirements: a gate for CI.",
    .options_help =
        "  --require SPEC      every loaded copy must meet it: cudart=12.4, 'cudnn>=9.1',\n"
        "                      cudart@conda, cublas@/some/dir, or no-jit\n"
        "  --fail-on SEVERITY  fail on a finding this bad: error (the default) or warning\n"
        "  --ignore ID         let findings with this id pass\n",
    .examples = "  cudatrace check --require cudart=12.4 --require 'cudnn>=9.1'\n"
                "  cudatrace check --require cudart@\"$CONDA_PREFIX\" --require no-jit traces/\n"
                "  cudatrace check --fail-on warning --ignore jit-slow run.trace\n",
    .options = check_options,
    .run = run_check,
};
