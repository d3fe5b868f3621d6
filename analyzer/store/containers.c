#include "store/containers.h"

#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "os/proc.h"

/* cudatrace is static and finds its preload from its own place, so a mount of its prefix is all
 * that it needs inside. In `command`, TOOL and PREFIX are filled in. */
static const struct engine {
    const char *programs;
    const char *verbs; /* those that start something inside; NULL when it always does */
    const char *command;
    bool may_pass_tracer; /* so that only a sign of loss makes a gap */
} engines[] = {
    {"docker podman nerdctl", "run exec start up",
     "TOOL run -v PREFIX:/cudatrace:ro OPTIONS IMAGE /cudatrace/bin/cudatrace COMMAND", false},
    {"apptainer singularity", "run exec shell",
     "TOOL exec --bind PREFIX:/cudatrace OPTIONS IMAGE /cudatrace/bin/cudatrace COMMAND", false},
    {"enroot", "start exec",
     "TOOL start --mount PREFIX:/cudatrace OPTIONS NAME /cudatrace/bin/cudatrace COMMAND", false},
    {"bwrap", NULL,
     "TOOL OPTIONS --proc /proc --ro-bind PREFIX PREFIX PREFIX/bin/cudatrace COMMAND", true},
};

/* enroot is a script, so it comes second, after its shell. */
static const char *tool_in(const struct engine *engine, const string_list *arguments)
{
    bool is_script = text_matches_any(path_name(list_first(arguments)), "sh bash");
    if (arguments->count <= is_script)
        return NULL;
    const char *tool = path_name(arguments->items[is_script]);
    if (!text_matches_any(tool, engine->programs))
        return NULL;
    list_each (word, arguments)
        if (!engine->verbs || text_matches_any(word, engine->verbs))
            return tool;
    return NULL;
}

/* A static client leaves no record of its arguments, only the gap that names it. */
static const char *untraced_tool(const struct engine *engine, const struct trace *trace)
{
    list_each (gap, &trace->gaps) {
        const char *tool = path_name(text_before(gap->detail, " ran untraced"));
        if (text_matches_any(tool, engine->programs))
            return tool;
    }
    return NULL;
}

static const char *tool_used(const struct engine *engine, const struct trace *trace)
{
    const char *tool = text_or(tool_in(engine, &trace->run.command), untraced_tool(engine, trace));
    list_each (process, &trace->processes)
        tool = tool ? tool : tool_in(engine, &process->arguments);
    return tool;
}

static bool lost_a_process(const struct trace *trace)
{
    list_each (gap, &trace->gaps)
        if (gap->kind == GAP_PROCESS_UNTRACED)
            return true;
    return false;
}

static void note_gap(struct trace *trace, const struct engine *engine, const char *tool)
{
    const char *prefix = escape_for_shell(text_or(proc_own_prefix(), "PREFIX"));
    const char *command = text_replace(engine->command, "TOOL", tool);
    gap_list *gaps = &trace->gaps;
    size_t earlier = gaps->count;
    trace_add_gap(trace, GAP_PROCESS_UNTRACED,
                  "cudatrace cannot follow %s into its container; trace inside, with `%s`", tool,
                  text_replace(command, "PREFIX", prefix));
    struct gap *added = gaps->items[gaps->count - 1];
    if (gaps->count > earlier) {
        memmove(gaps->items + 1, gaps->items, earlier * sizeof(struct gap *));
        gaps->items[0] = added;
    }
}

void containers_note_gaps(struct trace *trace)
{
    array_each (engine, engines) {
        const char *tool = tool_used(engine, trace);
        if (tool && (!engine->may_pass_tracer || lost_a_process(trace)))
            note_gap(trace, engine, tool);
    }
}
