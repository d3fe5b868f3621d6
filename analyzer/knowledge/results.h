/* What the driver's error codes mean, and how the runtime and the frameworks word them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The driver's results that have a meaning here, with the numbers of CUresult in cuda.h. */
enum driver_result {
    RESULT_SUCCESS = 0,
    RESULT_NOT_INITIALIZED = 3,
    RESULT_STUB_LIBRARY = 34,
    RESULT_NEEDS_NEWER_DRIVER = 36,
    RESULT_NO_DEVICE = 100,
    RESULT_INVALID_DEVICE = 101,
    RESULT_INVALID_IMAGE = 200,
    RESULT_NO_KERNEL_IMAGE = 209,
    RESULT_INVALID_PTX = 218,
    RESULT_JIT_COMPILER_NOT_FOUND = 221,
    RESULT_PTX_TOO_NEW = 222,
    RESULT_JIT_DISABLED = 223,
    RESULT_LOADER_TOO_OLD = 227,
    RESULT_SYSTEM_NOT_READY = 802,
    RESULT_KERNEL_MISMATCH = 803,
    RESULT_COMPAT_UNSUPPORTED = 804,
    RESULT_UNKNOWN_ERROR = 999,
};

/* How the runtime, the driver and the frameworks word some of them, for text_matches_any. */
#define NO_KERNEL_IMAGE_MESSAGES "*no?kernel?image* *NO_BINARY_FOR_GPU* *NoKernelImageForDevice*"
#define PTX_TOO_NEW_MESSAGES "*unsupported?toolchain* *UNSUPPORTED_PTX_V* *UnsupportedPtxVersion*"
#define INVALID_IMAGE_MESSAGES "*kernel?image?is?invalid* *INVALID_IMAGE* *InvalidKernelImage*"
#define INVALID_PTX_MESSAGES "*PTX?JIT?compilation?failed* *INVALID_PTX* *InvalidPtx*"
#define NO_JIT_MESSAGES "*JIT?compil* *JIT_COMPIL* *JitCompil*"
#define LOADER_TOO_OLD_MESSAGES "*oader?version* *INSUFFICIENT_LOADER* *InsufficientLoader*"

/* "100 (no CUDA device)", or the bare number when it has no words here. */
const char *driver_result_text(int64_t result);
/* Whether it is about the code that was loaded, and not about the request or the GPU's state. */
bool driver_result_is_about_code(int64_t result);
