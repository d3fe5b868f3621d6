#include "knowledge/python_packages.h"

#include "base/text.h"
#include "knowledge/components.h"

/* From each project's wheels and release notes; December 2026. */
// clang-format off
static const struct {
    const char *module, *packages;
} unlike_names[] = {
    {"bs4", "beautifulsoup4"},  {"cv2", "opencv-*"},         {"pkg_resources", "setuptools"},
    {"pynvml", "nvidia-ml-py"}, {"skimage", "scikit-image"}, {"sklearn", "scikit-learn"},
    {"google", "protobuf"},     {"google.protobuf", "protobuf"},
};

static const struct moved_name moved_names[] = {
    {"distutils",                                     "setuptools",      ">=60"},
    {"huggingface_hub.cached_download",               "huggingface-hub", "<0.26"},
    {"huggingface_hub.HfFolder",                      "huggingface-hub", "<1"},
    {"numpy._core numpy._core.*",                     "numpy",           ">=1.26.1"},
    {"numpy.float numpy.int numpy.object numpy.bool", "numpy",           "<1.24"},
    {"numpy.bool8 numpy.VisibleDeprecationWarning numpy.ComplexWarning",
                                                      "numpy",           "<2"},
    {"PIL.Image.ANTIALIAS PIL.Image.LINEAR",          "pillow",          "<10"},
    {"pkg_resources",                                 "setuptools",      "<81"},
    {"pkg_resources.packaging",                       "setuptools",      "<70"},
    {"pytorch_lightning.utilities.distributed",       "pytorch-lightning", "<1.9"},
    {"scipy.linalg.triu scipy.linalg.tril",           "scipy",           "<1.13"},
    {"torch._six",                                    "torch",           "<2"},
    {"torch.utils._pytree.register_pytree_node",      "torch",           ">=2.2"},
    {"torch.library.register_fake torch.library.custom_op", "torch",     ">=2.4"},
    {"torchaudio.backend torchaudio.AudioMetaData torchaudio.*_audio_backend*",
                                                      "torchaudio",      "<2.9"},
    {"torchdata.datapipes",                           "torchdata",       "<0.10"},
    {"torchvision.transforms.functional_tensor",      "torchvision",     "<0.17"},
    {"triton.ops",                                    "triton",          "<3.2"},
};

static const struct lesser_build lesser_builds[] = {
    {"faiss*",       NULL,               "faiss-gpu",        "Its makers publish faiss-gpu for conda."},
    {"lightgbm",     NULL,               "lightgbm=*=cuda*", "Take conda-forge's CUDA build, or compile it: pip install --force-reinstall --no-binary lightgbm --config-settings=cmake.define.USE_CUDA=ON lightgbm"},
    {"mmcv-lite",    NULL,               NULL,               "Replace mmcv-lite with mmcv, built for this torch: `mim install mmcv` finds or compiles one."},
    {"paddlepaddle", "paddlepaddle-gpu", NULL,               NULL},
    {"xgboost*",     "xgboost",          "py-xgboost-gpu",   NULL},
};
// clang-format on

bool module_may_come_from(const char *module, const char *package)
{
    array_each (row, unlike_names)
        if (text_equal(row->module, module))
            return text_matches_any(package, row->packages);
    /* yaml is in pyyaml, and PIL in pillow. */
    const char *name = package_name_normalize(module);
    return text_contains(package, name) || text_contains(name, package);
}

const struct moved_name *moved_name_of(const char *name)
{
    array_each (row, moved_names)
        if (text_matches_any(name, row->names))
            return row;
    return NULL;
}

const struct lesser_build *lesser_build_of(const char *package)
{
    array_each (row, lesser_builds)
        if (text_matches(package, row->package))
            return row;
    return NULL;
}

bool extension_demands_cuda_minor(const char *module)
{
    return text_equal(module, "torchaudio");
}

bool extension_is_always_compiled(const char *module)
{
    return text_equal(module, "torchvision");
}

bool extension_needs_gpu_code(const char *module)
{
    return text_matches_any(
        module, "torchvision detectron2 mmcv pytorch3d torch_scatter torch_sparse torch_cluster");
}
