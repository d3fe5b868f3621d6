#include "facts/cuda/version_header.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* From the headers of CUDA 10 to 13. A lone macro is 1000 * major + 10 * minor. */
// clang-format off
static const struct {
    const char *family;
    const char *header;
    const char *macros;
} headers[] = {
    {"cudart", "cuda_runtime_api.h", "CUDART_VERSION"},
    {"cudart", "cuda.h", "CUDA_VERSION"},
    {"cublas", "cublas_api.h", "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH"},
    {"cufft", "cufft.h", "CUFFT_VER_MAJOR CUFFT_VER_MINOR CUFFT_VER_PATCH"},
    {"curand", "curand.h", "CURAND_VER_MAJOR CURAND_VER_MINOR CURAND_VER_PATCH"},
    {"cusolver", "cusolver_common.h", "CUSOLVER_VER_MAJOR CUSOLVER_VER_MINOR CUSOLVER_VER_PATCH"},
    {"cusparse", "cusparse.h", "CUSPARSE_VER_MAJOR CUSPARSE_VER_MINOR CUSPARSE_VER_PATCH"},
    {"cudnn", "cudnn_version.h", "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {"cudnn", "cudnn.h", "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {"nccl", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
};
// clang-format on

/* -1 when it is not defined as a number. */
static long macro_value(const struct mapping *header, const char *macro)
{
    enum {
        LONGEST_VALUE = 64
    };
    const char *definition = text_format("#define %s ", macro);
    const char *start = (const char *)header->data, *end = start + header->size;
    const char *at = memmem(start, header->size, definition, strlen(definition));
    if (!at)
        return -1;
    at += strlen(definition);
    size_t left = (size_t)(end - at);
    return version_part(text_trim(text_slice(at, left < LONGEST_VALUE ? left : LONGEST_VALUE)), 0);
}

static const char *read_version(const struct mapping *header, const char *macros)
{
    string_list names = text_words(macros, " "), parts = {0};
    list_each (name, &names) {
        long value = macro_value(header, name);
        if (value < 0)
            return NULL;
        if (names.count == 1)
            return text_format("%ld.%ld", value / 1000, value % 1000 / 10);
        list_push(&parts, text_format("%ld", value));
    }
    return text_join(&parts, ".");
}

const char *header_version(const char *root, const char *component)
{
    const char *family = component_family(component), *version = NULL;
    array_each (row, headers) {
        struct mapping header;
        if (version || !text_equal(row->family, family) ||
            !disk_map(text_format("%s/include/%s", root, row->header), &header))
            continue;
        version = read_version(&header, row->macros);
        disk_unmap(&header);
    }
    return version;
}
