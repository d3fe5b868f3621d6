#include "views/report/json.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "blame/ending.h"
#include "output/json_values.h"
#include "output/redact.h"
#include "views/json_model.h"

struct json_report json_report_create(void)
{
    // clang-format off
    json_t *root = JSON_OBJECT(
        {"schema", json_integer(JSON_SCHEMA)},
        {"verdict", json_null()},
        {"command", json_array()},
        {"exit", JSON_OBJECT({"code", json_null()}, {"signal", json_null()})},
        {"complete", json_true()},
        {"gaps", json_array()},
        {"processes", json_array()},
        {"exception", json_null()},
        {"frameworks", json_array()},
        {"libraries", json_array()},
        {"static_runtimes", json_array()},
        {"failed_loads", json_array()},
        {"toolkits", json_array()},
        {"driver", json_null()},
        {"gpus", json_array()},
        {"gpu_code", json_array()},
        {"gpu_compilers", json_array()},
        {"findings", json_array()},
        {"ranks", json_array()});
    // clang-format on
    return (struct json_report){.root = root, .rows = json_object()};
}

static json_t *find_row(const struct json_report *report, const char *list, const char *key)
{
    return json_object_get(json_object_get(report->rows, list), key);
}

/* Takes `row`, and returns the row that the list holds under that key, which may be older. */
static json_t *add_row(struct json_report *report, const char *list, const char *key, json_t *row)
{
    json_t *older = find_row(report, list, key);
    if (older) {
        json_decref(row);
        return older;
    }
    if (!json_object_get(report->rows, list))
        json_object_set_new(report->rows, list, json_object());
    json_object_set_nocheck(json_object_get(report->rows, list), key, row);
    json_array_append_new(json_object_get(report->root, list), row);
    return row;
}

static void add_to_key(struct buffer *key, const json_t *value)
{
    size_t index;
    const json_t *element;
    json_array_foreach (value, index, element)
        add_to_key(key, element);
    buffer_format(key, "%d %lld %s\n", json_typeof(value), json_integer_value(value),
                  text_or(json_string_value(value), ""));
}

/* The same for a row that all its members tell apart. */
static json_t *add_distinct_row(struct json_report *report, const char *list, json_t *row)
{
    struct buffer key = {0};
    const char *name;
    json_t *value;
    json_object_foreach (row, name, value)
        add_to_key(&key, value);
    return add_row(report, list, buffer_text(&key), row);
}

static bool ended_badly(const json_t *exit)
{
    return json_integer_value(json_object_get(exit, "code")) != 0 ||
           json_is_integer(json_object_get(exit, "signal"));
}

/* Of several traces, the first that failed says how the job ended. */
static void add_run(struct json_report *report, const struct trace *trace,
                    const struct output *output)
{
    json_t *root = report->root;
    const struct run *run = &trace->run;
    bool is_first = json_array_size(json_object_get(root, "command")) == 0;
    json_t *exit = JSON_OBJECT({"code", json_optional(run->exit_code)},
                               {"signal", json_optional(run->exit_signal)});
    bool first_failure = ending_of(trace)->failed && !report->has_failure;
    if (is_first || first_failure ||
        (ended_badly(exit) && !ended_badly(json_object_get(root, "exit")))) {
        string_list command = redaction_command(output->redaction, &run->command);
        json_object_set_new(root, "command", json_texts(&command));
        json_object_set(root, "exit", exit);
    }
    json_decref(exit);
    report->has_failure |= first_failure;

    const struct python_exception *exception = ending_of(trace)->exception;
    if (exception && json_is_null(json_object_get(root, "exception")))
        json_object_set_new(root, "exception",
                            JSON_OBJECT({"type", json_text(exception->type)},
                                        {"message", json_text(exception->message)}));
    list_each (process, &trace->processes)
        json_array_append_new(
            json_object_get(root, "processes"),
            JSON_OBJECT({"pid", json_integer(process->pid)}, {"ppid", json_integer(process->ppid)},
                        {"executable", json_text(process->executable)},
                        {"rank", json_optional(process->rank.known ? process->rank : run->rank)}));
}

static void add_library(struct json_report *report, const struct trace *trace,
                        const struct library *library)
{
    const struct load *first = library->load;
    const char *key = text_format("%d %d %s %s", first->found_by, first->found_by_observed,
                                  text_or(library->file->version, ""), first->path);
    json_t *row = find_row(report, "libraries", key);
    if (!row)
        row = add_row(report, "libraries", key, json_library(trace, library));
    json_library_add_pids(row, trace, library);
}

static void add_files(struct json_report *report, const struct trace *trace)
{
    library_list libraries = libraries_of(trace);
    list_each (library, &libraries)
        add_library(report, trace, library);
    file_list holders = libraries_with_static_runtime(trace, &libraries);
    list_each (file, &holders)
        add_distinct_row(report, "static_runtimes",
                         JSON_OBJECT({"path", json_text(file->path)},
                                     {"version", json_text(file->static_cudart_version)}));
    list_each (framework, &trace->frameworks)
        if (framework->imported)
            add_distinct_row(report, "frameworks", json_framework(trace, framework));
    list_each (toolkit, &trace->toolkits)
        add_distinct_row(report, "toolkits",
                         JSON_OBJECT({"path", json_text(toolkit->root)},
                                     {"version", json_text(toolkit->version)},
                                     {"nvcc", json_text(toolkit->nvcc)}));
}

static void add_gpu_module(struct json_report *report, const struct gpu_module *module)
{
    json_t *row = add_distinct_row(report, "gpu_code", json_gpu_module(module));
    double milliseconds = json_real_value(json_object_get(row, "milliseconds")) +
                          (double)module->duration_ns / NANOSECONDS_PER_MILLISECOND;
    json_int_t count = json_integer_value(json_object_get(row, "count")) + module->count;
    bool is_timed = module->observed || milliseconds > 0;
    json_object_set_new(row, "milliseconds", is_timed ? json_real(milliseconds) : json_null());
    json_object_set_new(row, "count", json_integer(count));
}

static void add_gpu_side(struct json_report *report, const struct trace *trace)
{
    const json_t *older = json_object_get(report->root, "driver");
    bool older_failed = json_integer_value(json_object_get(older, "init_result")) != 0;
    if (trace->driver &&
        (json_is_null(older) || (!older_failed && trace->driver->init_result.value)))
        json_object_set_new(report->root, "driver", json_driver(trace->driver));
    list_each (gpu, &trace->gpus) {
        const char *name = text_or(gpu->name, ""), *host = text_or(trace->run.host, "");
        add_row(report, "gpus", text_format("%zu %s %s", gpu_index, host, name),
                JSON_OBJECT({"name", json_text(gpu->name)}, {"arch", json_text(gpu->arch)}));
    }
    list_each (module, &ending_of(trace)->gpu_modules)
        add_gpu_module(report, module);
    list_each (compiler, &trace->gpu_compilers)
        add_distinct_row(report, "gpu_compilers", json_gpu_compiler(compiler));
}

static void add_diagnosis(struct json_report *report, const struct trace *trace,
                          const finding_list *findings)
{
    list_each (load, &trace->loads) {
        if (!load->failed || load_was_undone(trace, load))
            continue;
        const char *key = text_format("%s\n%s\n%s", text_or(load->name, ""),
                                      text_or(load->requested_by, ""), text_or(load->error, ""));
        json_t *row = add_row(report, "failed_loads", key, json_failed_load(load, findings));
        if (!findings_call_harmless(findings, load))
            json_object_set_new(row, "harmless", json_false());
    }
    list_each (finding, findings) {
        const char *key = text_format("%d %s %s", finding->severity, finding->id, finding->title);
        add_row(report, "findings", key, json_finding(finding));
    }
}

void json_report_add(struct json_report *report, const struct trace *trace,
                     const finding_list *findings, const struct output *output)
{
    add_run(report, trace, output);
    add_files(report, trace);
    add_gpu_side(report, trace);
    add_diagnosis(report, trace, findings);
}

/* One trace's findings are in order already; a later trace may bring a worse one. */
static json_t *worst_first(const json_t *findings)
{
    json_t *sorted = json_array();
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        size_t index;
        json_t *finding;
        json_array_foreach (findings, index, finding)
            if (text_equal(json_string_value(json_object_get(finding, "severity")),
                           severity_name(severity)))
                json_array_append(sorted, finding);
    }
    return sorted;
}

json_t *json_report_finish(struct json_report *report, const char *verdict, const gap_list *gaps)
{
    json_t *root = report->root;
    json_object_set_new(root, "complete", json_boolean(!gaps->count));
    list_each (gap, gaps)
        json_array_append_new(json_object_get(root, "gaps"), json_text(gap->detail));
    json_object_set_new(root, "verdict", json_text(verdict));
    json_object_set_new(root, "findings", worst_first(json_object_get(root, "findings")));
    json_decref(report->rows);
    return root;
}
