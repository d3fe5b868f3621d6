/* The driver, the GPUs, and the code that was loaded for them. */
#pragma once

#include "knowledge/results.h"
#include "trace/run.h"

#define DRIVER_COMPONENT "cuda"
#define WSL_FOLDER "/usr/lib/wsl"
/* Less JIT than this in a process is not worth a word. */
#define SLOW_JIT_NS INT64_C(1000000000)

enum driver_kind {
    DRIVER_UNKNOWN,
    DRIVER_REAL,
    DRIVER_STUB,   /* the toolkit's, which is only for linking */
    DRIVER_COMPAT, /* a forward-compatibility package's */
    DRIVER_WSL,    /* the one that Windows provides */
};

/* A copy of libcuda, as the processes that got the same answer from it saw it. */
struct driver {
    const char *path; /* real; the trace has its file */
    int process;      /* the first of those processes */
    enum driver_kind kind;
    const char *version;         /* "575.57.08" */
    const char *cuda_version;    /* the highest CUDA that it supports: "12.9" */
    const char *kernel_version;  /* the kernel module's */
    string_list compat_branches; /* the kernel modules that a compat copy accepts: "535" */
    struct optional init_result; /* unknown when cuInit was never called */
    const char *init_caller;     /* the file that called cuInit */
    string_list callers;    /* the files that asked for its version or started it, in any process */
    variable_list settings; /* the CUDA_* variables that it reads, as they were at cuInit */
    const char *better_copy; /* real path: one that suits this machine, where this does not */
};
typedef LIST(struct driver) driver_list;

/* Whether a variable such as CUDA_CACHE_DISABLE was on at cuInit. False for NULL. */
bool driver_has_switch(const struct driver *driver, const char *variable);

/* What the machine offers, whether or not the run loaded a driver. */
struct gpu_host {
    const char *kernel_version;   /* NULL when NVIDIA's kernel module is not loaded */
    string_list device_nodes;     /* "/dev/nvidia0", "/dev/nvidiactl", "/dev/dxg" */
    string_list denied_nodes;     /* those that the user may not read and write */
    string_list installed_copies; /* of libcuda.so.1, in the places where drivers put it */
    int pci_gpus;                 /* NVIDIA display devices on the bus, with a driver or not */
    bool wsl;
    bool container;
};

/* True when there is any sign of an NVIDIA GPU. False for NULL. */
bool gpu_host_has_gpu(const struct gpu_host *host);

struct gpu {
    const char *name;
    const char *arch; /* "sm_90"; NULL when only its name is known */
    bool observed;    /* the traced program's driver listed it; otherwise the machine was asked */
};
typedef LIST(struct gpu) gpu_list;

enum gpu_outcome {
    OUTCOME_UNUSED,
    OUTCOME_SASS,
    OUTCOME_JIT,
    OUTCOME_JIT_CACHED,
    OUTCOME_FAILED,
};

/* Modules that one process loaded from one owner, with the same images and the same outcome. */
struct gpu_module {
    int process;
    int count;                 /* how many; at least 1 in a trace that cudatrace wrote */
    int64_t time_ns;           /* when the first began to load */
    int64_t duration_ns;       /* spent on all of them, inside the driver */
    const char *owner;         /* the file that holds the code, or else the one that loaded it */
    bool only_loaded_by_owner; /* the code was on the heap, or in one of many small files */
    string_list images;        /* "sm_80", "compute_80", "lto_80" */
    const char *gpu;           /* the architecture that it was loaded for: "sm_90" */
    const char *chosen;        /* one of the images; NULL when none suits */
    const char *ptx_isa;       /* of the PTX that was chosen or refused: "8.4" */
    enum gpu_outcome outcome;
    bool observed;          /* false when the outcome is predicted from the images */
    struct optional result; /* unknown for a prediction */
    /* Nothing in it suits the GPU, and nothing shows that a kernel of it was wanted: it is unused.
     */
    bool unsuited;
    bool refused_zstd;       /* it failed, and its code for older GPUs is compressed with zstd */
    const char *failed_call; /* the driver call that gave a result other than 0 */
    const char *symbol;      /* the first kernel or variable that was asked of it */
    bool made_at_run_time;   /* not a fatbin that a library ships: JIT is by design */
    const char *compiler;    /* the path of the gpu_compiler that most likely made it */
};
typedef LIST(struct gpu_module) gpu_module_list;

enum compiler_kind {
    COMPILER_UNKNOWN,
    COMPILER_NVRTC,
    COMPILER_NVJITLINK,
    COMPILER_PTXAS,
};

/* Compilations at run time by one copy of a compiler, for one target, with one result. */
struct gpu_compiler {
    enum compiler_kind kind;
    int process; /* the first that asked for one */
    int count;
    int64_t time_ns;
    int64_t duration_ns; /* 0 for ptxas, whose end is not seen */
    const char *path;    /* real */
    const char *version; /* of the CUDA that it came with: "12.4" or "12.4.131" */
    const char *caller;  /* the file that called it */
    const char *target;  /* "sm_90a", "compute_90"; NULL for nvJitLink, and when none was named */
    struct optional result; /* the compiler's own code, 0 for success; unknown for ptxas */
};
typedef LIST(struct gpu_compiler) gpu_compiler_list;

/* The driver's cache of compiled PTX, after a run that used the JIT. */
struct jit_cache {
    const char *directory; /* NULL when there is no home to put it in */
    bool disabled;
    bool writable;
    struct optional size; /* in bytes; measured only after slow JIT */
    int64_t limit;
};

extern const struct enum_names driver_kind_names, gpu_outcome_names, compiler_kind_names;
extern const struct schema driver_schema, gpu_host_schema, gpu_schema, gpu_module_schema,
    gpu_compiler_schema, jit_cache_schema;
