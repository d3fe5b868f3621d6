/* All that is known about one run. Records name each other by path, record or process id, and a
 * cut trace may lack what is named: every lookup can give NULL. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "trace/builds.h"
#include "trace/extensions.h"
#include "trace/files.h"
#include "trace/gpu.h"
#include "trace/loads.h"
#include "trace/python.h"
#include "trace/run.h"

struct trace {
    struct run run;
    gap_list gaps;
    process_list processes;
    python_list pythons;
    environment_list environments;
    framework_list frameworks;
    package_list packages;
    misnamed_module_list misnamed_modules;
    file_list files;
    toolkit_list toolkits;
    load_list loads;           /* in the order that they happened */
    struct driver *driver;     /* one that started, if any did; NULL when none loaded */
    driver_list other_drivers; /* another copy, or another answer from cuInit */
    struct gpu_host *gpu_host; /* NULL when the run had nothing to do with CUDA */
    gpu_list gpus;
    gpu_module_list gpu_modules;
    gpu_compiler_list gpu_compilers;
    struct jit_cache *jit_cache;
    extension_list extensions;
    torch_substitute_list torch_substitutes;
    struct build_tools *build_tools; /* NULL unless a CUDA build of torch was imported */
    struct build *build;             /* NULL unless something failed */
    intent_list intents;
    idle_library_list idle_libraries;
    struct examination *examination; /* NULL unless the run is doctor's */

    /* Not stored. */
    const char *source; /* the file that it was read from or saved to */
    struct map files_by_path;
    struct map packages_by_record;
    struct map gap_details;
    struct inventory *inventory; /* what gathering has read from the disk so far */
    const struct ending *ending; /* as blame/ has worked it out */
};

/* Its fields are the kinds of line in a trace file, in the order that they are written. */
extern const struct schema trace_schema;

struct process *trace_process(const struct trace *trace, int id);
/* Only an earlier one, so that a damaged trace cannot make a loop. */
struct process *trace_parent(const struct trace *trace, const struct process *process);
struct file *trace_file(const struct trace *trace, const char *path);
struct package *trace_package(const struct trace *trace, const char *record);
struct environment *trace_environment(const struct trace *trace, const char *prefix);
struct toolkit *trace_toolkit(const struct trace *trace, const char *root);
/* `driver`, then `other_drivers`. */
driver_list trace_drivers(const struct trace *trace);
/* The first of them that is the file at `path`. */
struct driver *trace_driver(const struct trace *trace, const char *path);
/* `driver`, unless that is the toolkit's stub, which says nothing of the machine. */
const struct driver *trace_real_driver(const struct trace *trace);
/* The package that installed the file at `path`. */
struct package *trace_owner(const struct trace *trace, const char *path);

/* The file at `path` is in an environment that the run used. */
bool trace_file_is_in_use(const struct trace *trace, const char *path);

/* A variable as that process had it, or as the run had it when the process is unknown. */
const char *trace_variable(const struct trace *trace, int process_id, const char *name);

struct process *trace_add_process(struct trace *trace);
void trace_add_driver(struct trace *trace, struct driver *driver);
/* These two return the existing record when there is one. */
struct file *trace_add_file(struct trace *trace, const char *path);
struct package *trace_add_package(struct trace *trace, const char *record, const char *name);
/* Marks the trace incomplete. The same detail is kept once. */
PRINTF_LIKE(3) void trace_add_gap(struct trace *trace, enum gap_kind kind, const char *format, ...);

/* Builds the lookups for a trace whose lists were filled directly. */
void trace_index(struct trace *trace);
