/* Records about the CUDA driver. Their types count up from RECORD_DRIVER_FIRST. */
#pragma once

#include "preload/gpu_image.h"

/* Each comment gives the body, then the strings. A record about a call is written when the call
 * has returned, on its thread. */
enum driver_record_type {
    RECORD_DRIVER_VERSION = RECORD_DRIVER_FIRST, /* record_driver_version; driver */
    RECORD_DRIVER_CALLER,                        /* none; driver, a file that began to talk to it */
    RECORD_DRIVER_INIT,    /* record_driver_init; driver, caller, NAME=value of each setting */
    RECORD_DRIVER_GPU,     /* record_gpu; name */
    RECORD_DRIVER_BOUND,   /* none; JIT_ENTRY_NAME or LIBRARY_LOAD_NAME, now hooked */
    RECORD_DRIVER_LIMIT,   /* none; none. Some calls from here on are left out */
    RECORD_MODULE_BEGIN,   /* record_module, cut after its images; holder, caller */
    RECORD_MODULE_LOADED,  /* record_module_call; call */
    RECORD_MODULE_FETCHED, /* record_module_call; call, symbol, the symbol's holder, caller */
    RECORD_JIT_BEGIN,      /* none; none */
    RECORD_JIT_END,        /* none; none */
    RECORD_COMPILER,       /* record_compiler; compiler, caller, the option that names a target */
    RECORD_REGISTRATION,   /* none; a file that has fatbins, the soname of their runtime */
};

#define JIT_ENTRY_NAME "__cuda_CallJitEntryPoint"
#define LIBRARY_LOAD_NAME "cuLibraryLoadData"

/* What the driver reads at cuInit. Programs often set these themselves, after they start.
 * Source: the CUDA Programming Guide's "CUDA Environment Variables". */
#define DRIVER_SETTINGS                                                                      \
    "CUDA_VISIBLE_DEVICES", "CUDA_MODULE_LOADING", "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT",   \
        "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT", "CUDA_CACHE_DISABLE", "CUDA_CACHE_PATH", \
        "CUDA_CACHE_MAXSIZE"

enum {
    MODULE_IMAGES_MAX = 64,
    MODULE_REPEATS_MAX = 1024, /* later loads of the same code are recorded only if they matter */
    COMPILATIONS_MAX = 100000,
};

struct record_driver_version {
    int32_t result;
    int32_t version; /* 12040 for CUDA 12.4 */
};

enum module_loading {
    LOADING_UNKNOWN,
    LOADING_EAGER,
    LOADING_LAZY,
};

struct record_driver_init {
    int32_t result;
    uint32_t loading; /* enum module_loading */
};

struct record_gpu {
    int32_t device;
    uint32_t sm;
};

enum code_format {
    CODE_UNKNOWN,
    CODE_FATBIN,
    CODE_CUBIN,
    CODE_PTX,
};

enum module_flag {
    MODULE_FROM_FILE = 1 << 0,
    MODULE_DEFERRED = 1 << 1,   /* cuLibraryLoad*: its success says nothing yet */
    MODULE_LINK_INPUT = 1 << 2, /* cuLinkAdd* */
    MODULE_PARTIAL = 1 << 3,    /* damaged, or with more images than fit */
    MODULE_ZSTD = 1 << 4,       /* so compressed for a GPU that is older than drivers with zstd */
};

struct record_module {
    uint64_t id;     /* never 0 */
    uint32_t flags;  /* enum module_flag */
    uint16_t format; /* enum code_format */
    uint16_t image_count;
    struct gpu_image images[MODULE_IMAGES_MAX];
};

struct record_module_call {
    uint64_t id;         /* 0 for a module that was loaded through the driver's private tables */
    uint64_t started_ns; /* 0 when the call was not timed */
    int32_t result;
    int32_t device;
};

enum compiler_call {
    COMPILER_CALL_NVRTC,
    COMPILER_CALL_NVJITLINK,
};

struct record_compiler {
    uint64_t started_ns;
    uint32_t call; /* enum compiler_call */
    int32_t result;
};
