#include "knowledge/frameworks.h"

#include "base/text.h"
#include "knowledge/components.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PHRASES(...) ((const struct intent_phrase[]){__VA_ARGS__, {0}})

/* From each project's wheels, source and installation guide; December 2026. */
// clang-format off
const struct framework_kind framework_kinds[] = {
    {
        .name = "torch",
        .packages = "torch pytorch libtorch",
        .libraries = "libtorch libtorch_cpu libtorch_cuda libtorch_cuda_* libtorch_hip "
                     "libtorch_python libtorch_global_deps libtorch_nvshmem libc10 libc10_cuda "
                     "libc10_hip libcaffe2_nvrtc",
        .leads = true,
        .kernels = "libtorch_cuda libtorch_cuda_cu",
        .refusals = TEXTS("not compiled with CUDA", "not linked with support for cuda",
                          "from the 'CUDA' backend", "without ATen_cuda",
                          "has no attribute '_cuda_", "torch.cuda.is_available() is False",
                          "doesn't have NCCL built in", "No supported gpu backend found"),
        .phrases = PHRASES(
            {INTENT_DEMANDS_GPU,  "assert torch.cuda.is_available("},
            {INTENT_PREFERS_GPU,  "cuda.is_available("},
            {INTENT_PREFERS_GPU,  "cuda.device_count("},
            {INTENT_PREFERS_GPU,  "accelerator.is_available("},
            {INTENT_DEMANDS_GPU,  ".cuda("},
            {INTENT_DEMANDS_GPU,  ".to('cuda"},
            {INTENT_DEMANDS_GPU,  ",device='cuda"},
            {INTENT_DEMANDS_GPU,  "cuda.init("},
            {INTENT_DEMANDS_GPU,  "cuda.set_device("},
            {INTENT_DEMANDS_GPU,  "cuda.current_device("},
            {INTENT_DEMANDS_GPU,  "cuda.get_device_"},
            {INTENT_MENTIONS_GPU, "'cuda"},
            {INTENT_ACCEPTS_CPU,  "is_available()else'cpu'"},
            {INTENT_ACCEPTS_CPU,  "is_available()elsetorch.device('cpu'"},
            {INTENT_BUILDS_CUDA,  "CUDAExtension("},
            {INTENT_BUILDS_CUDA,  "cuda_sources="},
            {INTENT_BUILDS_CUDA,  ".cu'"}),
    },
    {
        .name = "tensorflow",
        .packages = "tensorflow tensorflow-base tensorflow-cpu tensorflow-gpu libtensorflow*",
        .libraries = "libtensorflow libtensorflow_cc libtensorflow_framework",
        .leads = true,
        .opens = "cudart cublas cudnn cufft cusolver cusparse",
        .kernels = "libtensorflow_cc _pywrap_tensorflow_internal",
        .cuda_wheel = "tensorflow[and-cuda]",
        .rival_wheels = "tensorflow-cpu tensorflow",
        .refusals = TEXTS("device:GPU:"),
        .phrases = PHRASES(
            {INTENT_PREFERS_GPU, "_devices('GPU"},
            {INTENT_PREFERS_GPU, "is_gpu_available("},
            {INTENT_PREFERS_GPU, "device('/GPU:"},
            {INTENT_PREFERS_GPU, "device('/gpu:"}),
    },
    {
        .name = "jax",
        .packages = "jax jaxlib jax-cuda*",
        .libraries = "libjax_common xla_extension xla_cuda_plugin",
        .leads = true,
        .opens = "cudart cublas cudnn cufft cusolver cusparse",
        .kernels = "xla_cuda_plugin xla_extension",
        .cuda_wheel = "jax[cuda12]",
        .why_cpu_only = "A plain `pip install jax` leaves out the CUDA plugin.",
        .cpu_variable = "JAX_PLATFORMS",
        .refusals = TEXTS("Unknown backend: 'gpu'", "Unknown backend cuda", "backend 'cuda'"),
        .phrases = PHRASES(
            {INTENT_DEMANDS_GPU, "devices('gpu"},
            {INTENT_DEMANDS_GPU, "devices('cuda"},
            {INTENT_DEMANDS_GPU, "backend='gpu"}),
    },
    {
        .name = "cupy",
 .needs_gpu = true,
        .packages = "cupy cupy-core cupy-cuda*",
        .opens = "cublas",
    },
    {
        .name = "onnxruntime",
        .packages = "onnxruntime onnxruntime-gpu",
        .libraries = "libonnxruntime libonnxruntime_providers_*",
        .opens = "cublas cudnn",
        .kernels = "libonnxruntime_providers_cuda",
        .cuda_wheel = "onnxruntime-gpu",
        .rival_wheels = "onnxruntime onnxruntime-gpu",
        .loading_hint = "From 1.21, onnxruntime.preload_dlls() loads the wheels' libraries instead",
        .refusals = TEXTS("CUDAExecutionProvider"),
        .phrases = PHRASES(
            {INTENT_PREFERS_GPU, "'CUDAExecutionProvider','CPUExecutionProvider'"},
            {INTENT_DEMANDS_GPU, "['CUDAExecutionProvider']"},
            {INTENT_PREFERS_GPU, "CUDAExecutionProvider"}),
    },
    {
        .name = "paddle",
        .packages = "paddlepaddle paddlepaddle-gpu",
        .opens = "cublas cudnn",
    },
    {0},
};
// clang-format on

const struct framework_kind *framework_kind_named(const char *name)
{
    framework_kind_each (kind)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

const struct framework_kind *framework_kind_of_package(const char *package_name)
{
    const char *name = package_name_normalize(package_name);
    framework_kind_each (kind)
        if (text_matches_any(name, kind->packages))
            return kind;
    return NULL;
}

bool framework_kind_refuses(const struct framework_kind *kind, const char *message)
{
    for (const char *const *refusal = kind ? kind->refusals : NULL; refusal && *refusal; refusal++)
        if (text_contains(message, *refusal))
            return true;
    return false;
}
