#include "knowledge/results.h"

#include <inttypes.h>

#include "base/text.h"

/* The meanings are those of CUresult in cuda.h; CUDA 13.2, and 227 from a later one. */
static const struct {
    int result;
    const char *meaning;
} result_meanings[] = {
    {RESULT_SUCCESS, "success"},
    {1, "invalid value"},
    {2, "out of memory"},
    {RESULT_NOT_INITIALIZED, "not initialized"},
    {RESULT_STUB_LIBRARY, "stub library"},
    {RESULT_NEEDS_NEWER_DRIVER, "needs a newer driver"},
    {RESULT_NO_DEVICE, "no CUDA device"},
    {RESULT_INVALID_DEVICE, "invalid device"},
    {RESULT_INVALID_IMAGE, "invalid image"},
    {201, "no context"},
    {RESULT_NO_KERNEL_IMAGE, "no kernel image for this GPU"},
    {RESULT_INVALID_PTX, "invalid PTX"},
    {RESULT_JIT_COMPILER_NOT_FOUND, "JIT compiler not found"},
    {RESULT_PTX_TOO_NEW, "PTX too new for the driver"},
    {RESULT_JIT_DISABLED, "JIT disabled"},
    {RESULT_LOADER_TOO_OLD, "code too new for the driver's loader"},
    {300, "invalid source"},
    {301, "file not found"},
    {304, "operating system error"},
    {RESULT_SYSTEM_NOT_READY, "system not ready"},
    {RESULT_KERNEL_MISMATCH, "driver and kernel module differ"},
    {RESULT_COMPAT_UNSUPPORTED, "no forward compatibility on this GPU"},
    {RESULT_UNKNOWN_ERROR, "unknown error"},
};

/* The results in cuda.h that are about the code. Their neighbours are about the request, or are
 * faults of the GPU, such as 214 for its memory, that every later call returns. */
static const int code_faults[] = {
    RESULT_NEEDS_NEWER_DRIVER,
    RESULT_INVALID_IMAGE,
    RESULT_NO_KERNEL_IMAGE,
    RESULT_INVALID_PTX,
    RESULT_JIT_COMPILER_NOT_FOUND,
    RESULT_PTX_TOO_NEW,
    RESULT_JIT_DISABLED,
    225 /* CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC */,
    RESULT_LOADER_TOO_OLD,
    300 /* CUDA_ERROR_INVALID_SOURCE */,
    301 /* CUDA_ERROR_FILE_NOT_FOUND */,
    302 /* CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND */,
    303 /* CUDA_ERROR_SHARED_OBJECT_INIT_FAILED */,
};

const char *driver_result_text(int64_t result)
{
    array_each (row, result_meanings)
        if (row->result == result)
            return text_format("%d (%s)", row->result, row->meaning);
    return text_format("%" PRId64, result);
}

bool driver_result_is_about_code(int64_t result)
{
    array_each (fault, code_faults)
        if (*fault == result)
            return true;
    return false;
}
