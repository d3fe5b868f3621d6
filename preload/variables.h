/* The only environment variables that are ever recorded. Exact names, never patterns: a pattern
 * could match a token.
 * Sources: ld.so(8); the CUDA Programming Guide's "CUDA Environment Variables"; Python's "Command
 * line and environment"; torch.utils.cpp_extension; torchrun; mpirun(1); srun(1). */
#pragma once

static const char *const recorded_variables[] = {
    /* The loader and the shell */
    "LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "LD_BIND_NOW", "GLIBC_TUNABLES", "PATH", "HOME",
    "LOADEDMODULES", "WSL_DISTRO_NAME", "KMP_DUPLICATE_LIB_OK",
    /* CUDA */
    "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDACXX", "CUDNN_PATH", "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER", "CUDA_MODULE_LOADING", "CUDA_CACHE_PATH", "CUDA_CACHE_MAXSIZE",
    "CUDA_CACHE_DISABLE", "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT", "CUDA_DISABLE_PTX_JIT",
    "CUDA_DISABLE_JIT", "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES",
    "TORCH_CUDA_ARCH_LIST", "TORCH_EXTENSIONS_DIR", "PYTORCH_NVCC", "TRITON_PTXAS_PATH",
    "TRITON_LIBCUDA_PATH", "JAX_PLATFORMS", "JAX_PLATFORM_NAME",
    /* Compilers */
    "CC", "CXX", "CUDAARCHS",
    /* conda and Python */
    "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_EXE", "CONDA_OVERRIDE_CUDA", "MAMBA_EXE",
    "MAMBA_ROOT_PREFIX", "VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE",
    "PYTHONNOUSERSITE", "UV_PROJECT_ENVIRONMENT",
    /* Ranks */
    "RANK", "LOCAL_RANK", "WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
    "SLURM_PROCID", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID",
    "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "LOCAL_WORLD_SIZE", "SLURM_STEP_ID", "PBS_JOBID",
    "LSB_JOBID", "PMIX_NAMESPACE", "TORCHELASTIC_RUN_ID"};
