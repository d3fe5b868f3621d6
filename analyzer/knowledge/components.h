/* What the name of a library says. Nothing here touches the disk, so rules and renderers may use
 * it. A `name` is a soname, a file name or a path, and may be NULL. */
#pragma once

#include <stdbool.h>

/* "libcudart" for libcudart.so.12 and libcudart-9335f6a2.so.12; NULL for a name with no ".so". */
const char *library_stem(const char *name);
/* What follows ".so.": "11.0" for libcudart.so.11.0. NULL when nothing does. */
const char *library_name_version(const char *name);
/* Both name one library, with different majors. */
bool library_is_other_major(const char *name, const char *other);
/* A copy that a wheel bundles under a hashed name, so that nothing else can bind to it. */
bool library_is_private_copy(const char *name);
/* The framework that the library is the core of, as it is imported: "torch" for libc10.so. */
const char *library_framework(const char *name);
/* Where it has no code for a GPU, a framework that uses it cannot do ordinary work there. */
bool library_decides_gpu_support(const char *name);
/* Programs are known to look for it, and to do without. */
bool library_is_tried_only(const char *name);

/* "cudart", "cublasLt", "cudnn_ops", "cuda" (the driver); NULL for what is no part of CUDA. */
const char *library_component(const char *name);
/* The family of its component: "cudnn" for libcudnn_ops.so.9. */
const char *library_family(const char *name);
bool library_is_of_driver(const char *name);
/* The one CUDA major that has this soname. 0 when several have it, or when it does not tell. */
int library_cuda_major(const char *name);
/* False only when that CUDA major is known to have another soname for the library. */
bool library_suits_cuda(const char *name, int cuda_major);

enum component_kind {
    COMPONENT_NONE,
    COMPONENT_TOOLKIT,
    COMPONENT_ADD_ON, /* released on its own, as cuDNN and NCCL are */
    COMPONENT_DRIVER,
};

enum component_kind component_kind(const char *component);
/* The component that it is released with: "cudnn" for "cudnn_ops", "cublas" for "cublasLt". */
const char *component_family(const char *component);
/* A framework that lacks it cannot do ordinary work on a GPU. */
bool component_is_essential(const char *component);
/* As NVIDIA writes it: "cuDNN". */
const char *component_title(const char *component);

/* The package on PyPI and on conda-forge that has it for a CUDA major; NULL when none does. */
const char *component_wheel(const char *component, int cuda_major);
const char *component_conda_package(const char *component, int cuda_major);
/* Whether a package of any installer is that component's own, and so has its version. A bundle,
 * such as cudatoolkit or torch, is not. */
bool component_is_packaged_as(const char *component, const char *package_name);

/* In lower case with hyphens, as PyPI compares names. */
const char *package_name_normalize(const char *name);
