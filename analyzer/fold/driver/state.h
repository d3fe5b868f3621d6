/* What the parts of the driver's fold share. Calls are gathered as they come, and settled into
 * outcomes at the end, when all that bears on a module is known. */
#pragma once

#include "fold/driver/driver.h"
#include "knowledge/compatibility.h"
#include "preload/record.h"

/* The images of one fatbin, or the one of a cubin or PTX text. */
struct image_set {
    const struct gpu_image *images;
    size_t count;
    int fatbins; /* how many in a file have just these */
};
typedef LIST(struct image_set) image_set_list;

struct jit_compile {
    int64_t begin_ns;
    int64_t end_ns; /* the end of the run, until it is seen to end */
    bool claimed;
};
typedef LIST(struct jit_compile) jit_compile_list;

/* One load of one module. */
struct module_load {
    struct driver_process *process;
    int64_t time_ns;
    int64_t duration_ns;
    struct image_set code;
    enum code_format format;
    unsigned flags;     /* enum module_flag */
    const char *holder; /* the file that the code is in; NULL for the heap */
    const char *caller;
    const char *symbol;
    const char *compiler;
    const char *failed_call;
    int device;
    int result;
    bool returned;
    bool fetched;
    bool compiled;
    bool inferred; /* its images, or that a compile was for it, is a guess */
};
typedef LIST(struct module_load) module_load_list;

struct driver_thread {
    jit_compile_list unclaimed;
    struct module_load *loading;
    const char *compiler; /* the last to succeed, until a load takes its output */
};

struct device {
    int number;
    struct gpu *gpu;
};

struct driver_process {
    const struct trace *trace;
    const struct process *process;
    const struct driver *driver; /* once its cuInit has succeeded */
    LIST(struct device) devices;
    string_list registrants; /* files that gave fatbins to a runtime that loads them in private */
    bool loads_eagerly;
    bool loads_in_public; /* something took cuLibraryLoadData, as runtimes do from CUDA 12 */
    bool jit_is_hooked;
    struct optional slowest_cache_hit_ms; /* worked out when first needed */
    LIST(struct driver_thread) threads;
    module_load_list modules;
    jit_compile_list compiles;
};

struct driver_fold {
    struct trace *trace;
    LIST(struct driver_process) processes;
    driver_list drivers;
    struct map versions_by_driver;
    struct map processes_by_id;
    struct map threads_by_id;
    struct map modules_by_id;
    struct map compilers_by_key;
    struct map image_sets_by_file;
};

/* driver.c. A process's state starts as that of the one it was forked from. */
struct driver_process *driver_process_of(struct driver_fold *fold, const struct record *record);
struct driver_process *driver_process_find(const struct driver_fold *fold, int id);
struct driver_thread *driver_thread_of(struct driver_fold *fold, const struct record *record);
/* Its `sm` is 0 when the GPU is unknown. */
struct gpu_target driver_process_target(const struct driver_process *process, int device);
/* From a record's CLOCK_MONOTONIC start to the record itself. */
int64_t driver_call_duration(const struct driver_fold *fold, const struct record *record,
                             uint64_t started_ns);

/* modules.c */
void modules_fold_begin(struct driver_fold *fold, const struct record *record);
void modules_fold_loaded(struct driver_fold *fold, const struct record *record);
void modules_fold_fetched(struct driver_fold *fold, const struct record *record);
void modules_fold_jit_begin(struct driver_fold *fold, const struct record *record);
void modules_fold_jit_end(struct driver_fold *fold, const struct record *record);
/* Gives the compiles that no call has claimed to the modules that they were most likely for. */
void modules_claim_stray_compiles(struct driver_process *process);

/* private.c */
void private_fold_registration(struct driver_fold *fold, const struct record *record);
/* The likeliest of a file's fatbins to be a module that works; empty when none would. */
struct image_set private_guess_images(struct driver_fold *fold, const struct module_load *module,
                                      bool has_compile);
/* Predictions for the fatbins whose loading could not be seen. Call it with `rows` settled. */
void private_predict(struct driver_fold *fold, const struct driver_process *process,
                     gpu_module_list *rows);

/* compilers.c */
void compilers_fold_call(struct driver_fold *fold, const struct record *record);
void compilers_add_children(struct driver_fold *fold);

/* outcomes.c */
struct gpu_module *outcome_row(const struct driver_process *process, struct image_set code,
                               struct gpu_target target);
void outcomes_settle(struct driver_fold *fold, struct driver_process *process);
