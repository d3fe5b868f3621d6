#include "knowledge/components.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/frameworks.h"

enum {
    HASH_LENGTH = 8, /* of what auditwheel and torchvision's relocator add to a name */
    FIRST_WHEEL_MAJOR = 11,
    FIRST_SPLIT_CONDA_MAJOR = 12,
    FIRST_UNSUFFIXED_WHEEL_MAJOR = 13,
};

struct family {
    const char *name;
    const char *title;
    enum component_kind kind;
    const char *members; /* patterns of its other components */
    const char *wheel;   /* without -cuNN */
    const char *conda;
    const char *others; /* patterns of its other packages: Debian's, RPMs, older wheels */
};

/* From the CUDA installation guide's package list, PyPI, and conda-forge's CUDA feedstocks;
 * December 2026. */
// clang-format off
static const struct family families[] = {
    {"cudart", "CUDA runtime", COMPONENT_TOOLKIT, NULL,
     "nvidia-cuda-runtime", "cuda-cudart", "libcudart"},
    {"cublas", "cuBLAS", COMPONENT_TOOLKIT, "cublasLt nvblas",
     "nvidia-cublas", "libcublas", "libcublaslt libnvblas"},
    {"cufft", "cuFFT", COMPONENT_TOOLKIT, "cufftw", "nvidia-cufft", "libcufft", "libcufftw"},
    {"curand", "cuRAND", COMPONENT_TOOLKIT, NULL, "nvidia-curand", "libcurand", NULL},
    {"cusolver", "cuSOLVER", COMPONENT_TOOLKIT, "cusolverMg",
     "nvidia-cusolver", "libcusolver", "libcusolvermg"},
    {"cusparse", "cuSPARSE", COMPONENT_TOOLKIT, NULL, "nvidia-cusparse", "libcusparse", NULL},
    {"nvrtc", "NVRTC", COMPONENT_TOOLKIT, "nvrtc.alt nvrtc-builtins*",
     "nvidia-cuda-nvrtc", "cuda-nvrtc", "libnvrtc libnvrtc-builtins"},
    {"nvJitLink", "nvJitLink", COMPONENT_TOOLKIT, NULL, "nvidia-nvjitlink", "libnvjitlink", NULL},
    {"nvfatbin", "nvFatbin", COMPONENT_TOOLKIT, NULL, "nvidia-nvfatbin", "libnvfatbin", NULL},
    {"nvvm", "NVVM", COMPONENT_TOOLKIT, NULL,
     NULL, "cuda-nvvm-impl", "nvidia-nvvm nvidia-cuda-nvcc libnvvm cuda-nvvm"},
    {"cupti", "CUPTI", COMPONENT_TOOLKIT, "nvperf_host nvperf_target",
     "nvidia-cuda-cupti", "cuda-cupti", "libcupti"},
    {"nvToolsExt", "NVTX", COMPONENT_TOOLKIT, "nvtx3interop",
     "nvidia-nvtx", "cuda-nvtx", "libnvtoolsext"},
    {"cufile", "cuFile", COMPONENT_TOOLKIT, "cufile_rdma", "nvidia-cufile", "libcufile", NULL},
    {"nvjpeg", "nvJPEG", COMPONENT_TOOLKIT, NULL, "nvidia-nvjpeg", "libnvjpeg", NULL},
    {"nppc", "NPP", COMPONENT_TOOLKIT, "nppi* npps", "nvidia-npp", "libnpp", "libnpp[cis]*"},
    {"cudnn", "cuDNN", COMPONENT_ADD_ON, "cudnn_*",
     "nvidia-cudnn", "cudnn", "libcudnn libcudnn-jit"},
    {"nccl", "NCCL", COMPONENT_ADD_ON, NULL, "nvidia-nccl", "nccl", "libnccl"},
    {"cusparseLt", "cuSPARSELt", COMPONENT_ADD_ON, NULL,
     "nvidia-cusparselt", "cusparselt", "libcusparselt"},
    {"cutensor", "cuTENSOR", COMPONENT_ADD_ON, "cutensorM[gp]",
     "cutensor", "cutensor", "libcutensor"},
    {"cudss", "cuDSS", COMPONENT_ADD_ON, NULL, "nvidia-cudss", "libcudss", NULL},
    {"nvshmem_host", "NVSHMEM", COMPONENT_ADD_ON, NULL,
     "nvidia-nvshmem", "libnvshmem3", "libnvshmem"},
    {"nvinfer", "TensorRT", COMPONENT_ADD_ON, "nvinfer_* nvonnxparser",
     "tensorrt", NULL, "tensorrt-libs tensorrt-cu*-libs libnvinfer* libnvonnxparsers"},
    {"cuda", "driver", COMPONENT_DRIVER,
     "cudadebugger nvcuvid nvoptix nvidia-ml nvidia-ptxjitcompiler nvidia-fatbinaryloader "
     "nvidia-gpucomp nvidia-nvvm* nvidia-tileiras nvidia-encode nvidia-opencl nvidia-opticalflow "
     "nvidia-allocator nvidia-cfg nvidia-pkcs11* nvidia-*core nvidia-glsi nvidia-tls",
     NULL, NULL, NULL},
};

/* Sonames whose major is not their toolkit's, from the CUDA release notes to 13.2. A last major of 0
 * leaves the range open. */
static const struct {
    const char *family;
    int soname, first_cuda, last_cuda;
} soname_ranges[] = {
    {"cufft", 10, 10, 11},    {"cufft", 11, 12, 12},    {"cufft", 12, 13, 0},
    {"cusolver", 10, 10, 11}, {"cusolver", 11, 11, 12}, {"cusolver", 12, 13, 0},
    {"cusparse", 10, 10, 10}, {"cusparse", 11, 11, 11}, {"cusparse", 12, 12, 0},
};

static const char numbered_as_cuda[] = "cudart cublas nvrtc nvJitLink nvfatbin cupti nvjpeg nppc";

static const char essential_families[] = "cudart cublas cudnn cufft curand cusolver cusparse nvrtc";

/* Not cuSPARSELt, cuFile, NVSHMEM or the other engines of cuDNN, which healthy installations have
 * for some of their GPUs only. Measured on the wheels of torch 2.4 to 2.11. */
static const char deciding_components[] = "cublas cublasLt cufft curand cusolver cusparse cudnn "
                                          "cudnn_adv* cudnn_cnn* cudnn_ops* "
                                          "cudnn_engines_precompiled";

/* What frameworks, NCCL, MPI and OpenMP look for and do without, as seen in traces of them. */
static const char optional_libraries[] =
    "libnvinfer* libnvonnxparser* libcudnn_engines_* libcufile_rdma* libnvperf* "
    "libnccl-* libibverbs* libmlx5* librdmacm* libgdrapi* libnuma* libhwloc* "
    "libuct_* libucm_* libucs_* libucx_* libucc_* mca_* libnss_* "
    "libarcher* libmemkind* libtbbmalloc* libtbbbind* libtcm* libittnotify* libomptarget* "
    "libamdhip* librocm* libhsa* libze_loader* libOpenCL* libtpu*";

/* Parts of packages that are imported on trial. */
static const char optional_paths[] = "*_providers_tensorrt.so */cupy_backends/cuda/libs/*";
// clang-format on

static size_t stem_length(const char *file_name)
{
    for (const char *at = file_name; (at = strstr(at, ".so")); at++)
        if (at[3] == '\0' || at[3] == '.')
            return (size_t)(at - file_name);
    return 0;
}

/* A wheel that was repaired twice has two hashes. */
static size_t length_without_hashes(const char *file_name, size_t length)
{
    while (length > HASH_LENGTH + 1) {
        const char *hash = file_name + length - HASH_LENGTH;
        if (!strchr("-.", hash[-1]) || strspn(hash, "0123456789abcdef") != HASH_LENGTH)
            break;
        length -= HASH_LENGTH + 1;
    }
    return length;
}

const char *library_stem(const char *name)
{
    name = path_name(name);
    size_t length = name ? stem_length(name) : 0;
    return length ? text_slice(name, length_without_hashes(name, length)) : NULL;
}

const char *library_name_version(const char *name)
{
    const char *version = text_after(path_name(name), ".so.");
    return version && isdigit((unsigned char)*version) ? version : NULL;
}

bool library_is_other_major(const char *name, const char *other)
{
    long major = version_part(library_name_version(name), 0);
    long other_major = version_part(library_name_version(other), 0);
    return major >= 0 && other_major >= 0 && major != other_major &&
           text_equal(library_stem(name), library_stem(other));
}

bool library_is_private_copy(const char *name)
{
    name = path_name(name);
    size_t length = name ? stem_length(name) : 0;
    return length_without_hashes(name, length) != length;
}

const char *library_framework(const char *name)
{
    const char *stem = library_stem(name);
    framework_kind_each (kind)
        if (text_matches_any(stem, kind->libraries))
            return kind->name;
    return NULL;
}

bool library_decides_gpu_support(const char *name)
{
    const char *stem = library_stem(name);
    framework_kind_each (kind)
        if (text_matches_any(stem, kind->kernels))
            return true;
    return !library_is_private_copy(name) &&
           text_matches_any(library_component(name), deciding_components);
}

bool library_is_tried_only(const char *name)
{
    return text_matches_any(path_name(name), optional_libraries) ||
           text_matches_any(name, optional_paths);
}

static const struct family *family_of(const char *component)
{
    array_each (family, families)
        if (text_equal(component, family->name) || text_matches_any(component, family->members))
            return family;
    return NULL;
}

const char *library_component(const char *name)
{
    const char *stem = library_stem(name);
    const char *component = text_starts_with(stem, "lib") ? stem + strlen("lib") : NULL;
    return component && family_of(component) ? component : NULL;
}

struct major_range {
    int first, last; /* 0: no limit known */
};

static struct major_range cuda_majors_of(const char *name)
{
    const char *family = library_family(name);
    int soname = (int)version_part(library_name_version(name), 0);
    if (soname > 0 && text_matches_any(family, numbered_as_cuda))
        return (struct major_range){soname, soname};
    array_each (row, soname_ranges)
        if (row->soname == soname && text_equal(row->family, family))
            return (struct major_range){row->first_cuda, row->last_cuda};
    return (struct major_range){0, 0};
}

int library_cuda_major(const char *name)
{
    struct major_range range = cuda_majors_of(name);
    return range.first == range.last ? range.first : 0;
}

bool library_suits_cuda(const char *name, int cuda_major)
{
    struct major_range range = cuda_majors_of(name);
    return cuda_major >= range.first && (!range.last || cuda_major <= range.last);
}

enum component_kind component_kind(const char *component)
{
    const struct family *family = family_of(component);
    return family ? family->kind : COMPONENT_NONE;
}

const char *component_family(const char *component)
{
    const struct family *family = family_of(component);
    return family ? family->name : NULL;
}

const char *library_family(const char *name)
{
    return component_family(library_component(name));
}

bool library_is_of_driver(const char *name)
{
    return component_kind(library_component(name)) == COMPONENT_DRIVER;
}

bool component_is_essential(const char *component)
{
    return text_matches_any(component_family(component), essential_families);
}

const char *component_title(const char *component)
{
    const struct family *family = family_of(component);
    return family ? family->title : component;
}

const char *component_wheel(const char *component, int cuda_major)
{
    const struct family *family = family_of(component);
    if (!family || !family->wheel || cuda_major < FIRST_WHEEL_MAJOR)
        return NULL;
    if (family->kind == COMPONENT_TOOLKIT && cuda_major >= FIRST_UNSUFFIXED_WHEEL_MAJOR)
        return family->wheel;
    return text_format("%s-cu%d", family->wheel, cuda_major);
}

const char *component_conda_package(const char *component, int cuda_major)
{
    const struct family *family = family_of(component);
    if (!family)
        return NULL;
    bool is_bundled = cuda_major > 0 && cuda_major < FIRST_SPLIT_CONDA_MAJOR;
    return family->kind == COMPONENT_TOOLKIT && is_bundled ? "cudatoolkit" : family->conda;
}

/* Drops what a name adds for a CUDA release or a platform: libcudnn9-cuda-12 is libcudnn. */
static const char *package_base_name(const char *package_name)
{
    static const char qualifiers[] = "[0-9]* cu[0-9]* cuda[0-9]* cuda linux aarch64 ppc64le sbsa";
    string_list words = text_words(package_name_normalize(package_name), "-");
    while (words.count > 1 && text_matches_any(list_last(&words), qualifiers))
        words.count--;
    const char *name = text_join(&words, "-");
    size_t length = strlen(name);
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    return text_slice(name, length);
}

bool component_is_packaged_as(const char *component, const char *package_name)
{
    const struct family *family = family_of(component);
    if (!family || !package_name)
        return false;
    const char *name = package_base_name(package_name);
    return text_equal(name, family->wheel) || text_equal(name, family->conda) ||
           text_matches_any(name, family->others);
}

const char *package_name_normalize(const char *name)
{
    if (!name)
        return NULL;
    string_list words = text_words(name, "-_.");
    char *normal = text_copy(text_join(&words, "-"));
    for (char *at = normal; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return normal;
}
